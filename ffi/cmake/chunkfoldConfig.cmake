# find_package(chunkfold) gives chunkfold::chunkfold, and chunkfold::static for the static library.
# The first is the shared library if one is installed, and else the static one.

get_filename_component(_chunkfold_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_chunkfold_where PATHS "${_chunkfold_prefix}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
    PATH_SUFFIXES "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib64 lib)
find_library(chunkfold_LIBRARY chunkfold ${_chunkfold_where})
find_library(chunkfold_STATIC_LIBRARY
    "${CMAKE_STATIC_LIBRARY_PREFIX}chunkfold${CMAKE_STATIC_LIBRARY_SUFFIX}" ${_chunkfold_where})

if(NOT chunkfold_LIBRARY)
  set(chunkfold_FOUND FALSE)
  set(chunkfold_NOT_FOUND_MESSAGE "no chunkfold library is installed under ${_chunkfold_prefix}")
endif()

function(_chunkfold_import target library)
  if(library AND NOT TARGET ${target})
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
        IMPORTED_LOCATION "${library}"
        INTERFACE_INCLUDE_DIRECTORIES "${_chunkfold_prefix}/include")
  endif()
endfunction()

_chunkfold_import(chunkfold::chunkfold "${chunkfold_LIBRARY}")
_chunkfold_import(chunkfold::static "${chunkfold_STATIC_LIBRARY}")
unset(_chunkfold_prefix)
unset(_chunkfold_where)
