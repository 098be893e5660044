# A release serves every program that was written for an earlier one of the same major version.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../../include/chunkfold.h" version
    REGEX "^#define CHUNKFOLD_VERSION ")
string(REGEX MATCH "[0-9]+" version "${version}")
math(EXPR major "${version} >> 16")
math(EXPR minor "${version} & 65535")
set(PACKAGE_VERSION "${major}.${minor}")

if(PACKAGE_FIND_VERSION_MAJOR EQUAL major AND NOT PACKAGE_FIND_VERSION_MINOR GREATER minor)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
