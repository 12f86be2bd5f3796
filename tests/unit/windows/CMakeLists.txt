# The unit tests of all that touches the system, for scripts/test-platforms to run under Wine.
set(googletest /usr/src/googletest)
add_library(googletest STATIC ${googletest}/googletest/src/gtest-all.cc ${googletest}/googlemock/src/gmock-all.cc)
target_include_directories(googletest SYSTEM PUBLIC ${googletest}/googletest/include ${googletest}/googlemock/include
                           PRIVATE ${googletest}/googletest ${googletest}/googlemock)
target_compile_options(googletest PUBLIC -w -O1)

add_executable(windows-tests os_windows_test.cpp ../archive_test.cpp ../os_test.cpp ../transaction_test.cpp)
target_include_directories(windows-tests PRIVATE ..)
target_link_libraries(windows-tests PRIVATE ccgs_archive ccgs_transaction googletest)
target_link_options(windows-tests PRIVATE "${windows_resources}")
target_compile_definitions(windows-tests PRIVATE CCGS_FIXTURES="tests/fixtures")
set_target_properties(windows-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
