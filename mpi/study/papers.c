#include "mpi/study/papers.h"

const gs_paper gs_papers[] = {
    {"ssae-hddf",
     {{"Features of 20 dimensions into the Hellinger deep forest",
       "stats+hddf,pca+hddf,ica+hddf,ae+hddf,ssae+hddf:fine-tune=no,ssae+hddf"},
      {"The number of statistics",
       "stats+hddf:components=5,stats+hddf:components=10,stats+hddf,stats+hddf:components=40"},
      {"Classifiers on readings and on learned features",
       "raw+rf,raw+mlp,raw+df,raw+hddf,ssae+rf,ssae+mlp,ssae+df,ssae+hddf"},
      {"The share of the data trained on", "ssae+rf,ssae+mlp,ssae+df,ssae+hddf", "0.25,0.5,1"}}},
    {"cnn-lg", {{"CNN-LG and its rivals", "cnn+softmax,raw+gbdt,cnn+rf,cnn+xgb,cnn-lg"}}},
    {"xgb-indicators",
     {{"Classifiers on the indicators, and boosting without them",
       "xgb-indicators,indicators+rf,indicators+adaboost,indicators+tree,stats+xgb"},
      {"With and without cleaning", "xgb-indicators,xgb-indicators:fill=none"}}},
};
