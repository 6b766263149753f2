cmake_minimum_required(VERSION 3.20...4.0)
project(somics LANGUAGES CXX)

option(SOMICS_PYTHON "Build the Python extension" ON)
option(SOMICS_OPENMP "Use OpenMP where the compiler has it" ON)
option(SOMICS_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(SOMICS_BENCHMARKS "Build the kernel benchmarks (needs Google Benchmark)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Link-time optimisation would mix code built for different instruction sets.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

# A fused multiply-add rounds differently, so the compiler may not introduce one by itself.
add_compile_options(-Wall -Wextra -Wno-psabi -ffp-contract=off -fno-math-errno)
if(SOMICS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

# The core: every kernel, and no Python.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpp/(bindings|simd)/[^/]*$")
add_library(somics_core STATIC ${core_sources})
target_include_directories(somics_core PUBLIC cpp)
target_link_libraries(somics_core PUBLIC Eigen3::Eigen Threads::Threads)
target_precompile_headers(somics_core PRIVATE cpp/core/team.hpp <algorithm> <cmath> <numeric>)
# Eigen's own threads would make results depend on their number.
target_compile_definitions(somics_core PUBLIC EIGEN_DONT_PARALLELIZE)

if(SOMICS_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(somics_core PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

# The inner loops: the same sources, built once per instruction set.
file(GLOB simd_sources CONFIGURE_DEPENDS cpp/simd/*.cpp)
function(add_instruction_set name)
  add_library(somics_${name} OBJECT ${simd_sources})
  target_include_directories(somics_${name} PRIVATE cpp)
  target_compile_definitions(somics_${name} PRIVATE SOMICS_TARGET=${name})
  target_compile_options(somics_${name} PRIVATE ${ARGN})
  target_sources(somics_core PRIVATE $<TARGET_OBJECTS:somics_${name}>)
endfunction()

add_instruction_set(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" SOMICS_X86_64)
if(SOMICS_X86_64)
  add_instruction_set(avx2 -mavx2 -mfma)
  add_instruction_set(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
endif()

if(SOMICS_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core ${binding_sources})
  target_link_libraries(_core PRIVATE somics_core)
  # pybind11 takes longer to parse than all the bindings, so they are compiled as one file.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS _core DESTINATION somics)
endif()

if(SOMICS_BENCHMARKS)
  find_package(benchmark REQUIRED)
  file(GLOB benchmark_sources CONFIGURE_DEPENDS bench/kernels/*.cpp)
  add_executable(kernel_benchmarks ${benchmark_sources})
  target_link_libraries(kernel_benchmarks PRIVATE somics_core benchmark::benchmark_main)
endif()
