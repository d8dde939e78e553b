# What a Python wheel holds beside python/gridsift: the library, and the program.
# A wheel cannot hold links, so the library gets no version in its name.
set_property(TARGET gridsift_shared PROPERTY VERSION)
set_property(TARGET gridsift_shared PROPERTY SOVERSION)
install(TARGETS gridsift_shared LIBRARY DESTINATION gridsift COMPONENT wheel)
install(TARGETS gridsift RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
