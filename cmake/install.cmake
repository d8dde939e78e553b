include(GNUInstallDirs)

# The program writes its own manual page and completions, from its option tables.
function(add_generated_file name flag)
  add_custom_command(OUTPUT ${name} COMMAND gridsift ${flag} > ${name} DEPENDS gridsift)
  add_custom_target(generate_${name} ALL DEPENDS ${name})
endfunction()
add_generated_file(gridsift.1 --man-page)
add_generated_file(gridsift.bash --bash-completion)

# The installed program finds the libraries that it was built with, such as conda's or a module's.
set_target_properties(gridsift PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gridsift)
install(FILES ${PROJECT_BINARY_DIR}/gridsift.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/gridsift.bash RENAME gridsift
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/gridsift USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gridsift authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Trains boosted trees, forests and networks across MPI ranks, and lists the meters to inspect.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
include(CPack)
