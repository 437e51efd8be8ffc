# Builds on its own, against an installed libmicrotracer.
cmake_minimum_required(VERSION 3.16)
project(toy LANGUAGES CXX)
find_package(microtracer 0.1 REQUIRED)

add_executable(toy toy.cc)
target_compile_features(toy PRIVATE cxx_std_17)
target_compile_definitions(toy PRIVATE TOY_DOMAIN="${PROJECT_SOURCE_DIR}/toy.json")
target_link_libraries(toy PRIVATE microtracer::microtracer)
