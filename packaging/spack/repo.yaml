repo:
  namespace: gridsift
