# libgridsift, shared and static, with its header and the files by which other builds find it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

foreach(layer gridsift_cluster gridsift_learners gridsift_core)
  list(APPEND library_objects $<TARGET_OBJECTS:${layer}>)
endforeach()
add_library(gridsift_shared SHARED ${library_objects})
add_library(gridsift_static STATIC ${library_objects})
set_target_properties(gridsift_shared gridsift_static PROPERTIES OUTPUT_NAME gridsift)
set_target_properties(gridsift_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(gridsift_shared PRIVATE gridsift_cluster)
target_link_options(gridsift_shared PRIVATE
                    -Wl,--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)

# A program that links the static library needs the very libraries that this build found.
function(list_library_files targets result)
  set(all "")
  foreach(target IN LISTS targets)
    if(TARGET ${target})
      get_target_property(imported ${target} IMPORTED)
      get_target_property(linked ${target} INTERFACE_LINK_LIBRARIES)
      if(imported)
        get_target_property(location ${target} IMPORTED_LOCATION)
        get_target_property(release_location ${target} IMPORTED_LOCATION_RELEASE)
        list(APPEND linked ${location} ${release_location})
      endif()
      list(FILTER linked EXCLUDE REGEX "NOTFOUND$")
      list_library_files("${linked}" files)
    elseif(target MATCHES "^[-/]")
      set(files ${target})
    else()
      set(files -l${target})
    endif()
    list(APPEND all ${files})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set(${result} "${all}" PARENT_SCOPE)
endfunction()
list_library_files(gridsift_cluster static_dependencies)
list(JOIN static_dependencies " " static_flags)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gridsift)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/gridsift.pc.in gridsift.pc @ONLY)
configure_package_config_file(cmake/gridsift-config.cmake.in gridsift-config.cmake
                              INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(gridsift-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS gridsift_shared gridsift_static)
install(FILES mpi/api/gridsift.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_BINARY_DIR}/gridsift.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/gridsift-config.cmake
        ${PROJECT_BINARY_DIR}/gridsift-config-version.cmake DESTINATION ${package_folder})
