#include "core/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <stdexcept>

namespace somics::simd {
namespace {

Target target_named(std::string_view name) {
  const auto names = supported_targets();
  if (name.empty()) return static_cast<Target>(names.size() - 1);
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Target>(found - names.begin());

  std::string message = "SOMICS_SIMD is '" + std::string(name) + "', but this CPU runs only:";
  for (const auto& supported : names) message += " " + supported;
  throw std::invalid_argument(message);
}

std::atomic<Target>& current_target() {
  static std::atomic<Target> target = [] {
    const char* name = std::getenv("SOMICS_SIMD");
    return target_named(name ? name : "");
  }();
  return target;
}

}  // namespace

std::vector<std::string> supported_targets() {
  std::vector<std::string> names{"baseline"};
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return names;
  names.emplace_back("avx2");
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    names.emplace_back("avx512");
  }
#endif
  return names;
}

Target active_target() { return current_target(); }

void use_target(std::string_view name) { current_target() = target_named(name); }

}  // namespace somics::simd
