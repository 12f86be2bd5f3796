find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE ccgs_calls ccgs_install GTest::gmock GTest::gtest_main yaml)
# Optimising assertions costs more compile time than it saves in running them.
target_compile_options(unit-tests PRIVATE -O0)
target_compile_definitions(unit-tests PRIVATE CCGS_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_test(NAME unit COMMAND unit-tests)
