#include "core/team.hpp"

#include <pthread.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "core/crowding.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace somics {
namespace {

using namespace std::chrono_literals;

// GNU OpenMP waits for ever in a forked child on threads that only the parent has.
bool forked = false;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

thread_local Crowding crowding;

// Unwinds the other workers once one has failed. It never leaves the parallel region.
struct Stopped {};

}  // namespace

#ifdef _OPENMP
bool built_with_openmp() { return true; }
int available_threads() { return forked ? 1 : omp_get_max_threads(); }
#else
bool built_with_openmp() { return false; }
int available_threads() { return 1; }
#endif

Team::Team(int threads, std::function<void()> interrupt)
    : size_(forked || !built_with_openmp() ? 1 : std::max(threads, 1)),
      interrupt_(std::move(interrupt)) {}

void Team::checkpoint() {
  if (stopping_.load(std::memory_order_relaxed)) throw Stopped{};
  if (!interrupt_ || std::this_thread::get_id() != owner_) return;
  if (const auto now = Clock::now(); now - last_interrupt_ > 50ms) {
    last_interrupt_ = now;
    interrupt_();
  }
}

void Team::for_each(Index tasks, const std::function<void(Index, int)>& body) {
  if (size_ > 1 && tasks > 1 && !in_parallel_) return run_in_parallel(tasks, body);
  for (Index task = 0; task < tasks; ++task) {
    checkpoint();
    body(task, 0);
  }
}

void Team::for_ranges(Index count, Index grain,
                      const std::function<void(Index, Index, int)>& body) {
  const auto run = [&](Index task, int worker) {
    body(task * grain, std::min(count, (task + 1) * grain), worker);
  };
  const Index tasks = ceil_div(count, grain);
  Index first = 0;
  for (; first + 1 < tasks && crowding.work_alone(); ++first) {
    checkpoint();
    run(first, 0);
  }
  for_each(tasks - first, [&](Index task, int worker) { run(first + task, worker); });
}

void Team::run_in_parallel(Index tasks, const std::function<void(Index, int)>& body) {
  std::atomic<Index> next_task = 0;
  std::atomic<Index> finished_tasks = 0;
  std::atomic<int> next_worker = 0;
  std::atomic<Crowding::Duration::rep> work = 0;
  std::exception_ptr failure;

  // Only the owner can see an interrupt, so it keeps watch until the last task has finished.
  const auto keep_watch = [&] {
    const auto start = Clock::now();
    while (finished_tasks < tasks) {
      checkpoint();
      // The worker that is waited for may need this very core.
      Clock::now() - start < 2ms ? std::this_thread::yield() : std::this_thread::sleep_for(100us);
    }
  };

  const auto start = Clock::now();
  in_parallel_ = true;
#ifdef _OPENMP
#pragma omp parallel num_threads(size_)
#endif
  {
    try {
      const int worker = next_worker++;
      const auto before = Crowding::thread_time();
      for (Index task = next_task++; task < tasks; task = next_task++) {
        checkpoint();
        body(task, worker);
        ++finished_tasks;
      }
      work += (Crowding::thread_time() - before).count();
      if (std::this_thread::get_id() == owner_) keep_watch();
    } catch (...) {
      if (!stopping_.exchange(true)) failure = std::current_exception();
    }
  }
  in_parallel_ = false;
  crowding.record(start, Crowding::Duration(work));
  stopping_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace somics
