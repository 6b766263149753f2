// Chooses, at run time, among the builds of the inner loops in cpp/simd.
//
// A family of loops is a struct of function pointers, declared in simd/NAME.hpp. simd/NAME.cpp is
// built once per instruction set, and specialises kernels_for<Family, target>() each time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace somics::simd {

enum class Target { baseline, avx2, avx512 };

// What this CPU can run, slowest first.
std::vector<std::string> supported_targets();

// The fastest supported target, unless SOMICS_SIMD or use_target() names another.
Target active_target();
void use_target(std::string_view name);

template <class Family, Target>
Family kernels_for();

template <class Family>
Family kernels() {
#ifdef __x86_64__
  if (active_target() == Target::avx512) return kernels_for<Family, Target::avx512>();
  if (active_target() == Target::avx2) return kernels_for<Family, Target::avx2>();
#endif
  return kernels_for<Family, Target::baseline>();
}

}  // namespace somics::simd
