// The threads of one kernel call. All of the project's OpenMP is behind this class.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "core/matrix.hpp"

namespace somics {

bool built_with_openmp();

// The threads that OpenMP allows right now; 1 in a forked child.
int available_threads();

class Team {
 public:
  // `interrupt` is called now and then, on the constructing thread only, and stops the work by
  // throwing.
  explicit Team(int threads, std::function<void()> interrupt = {});

  int size() const { return size_; }

  // Runs body(task, worker) for each task in [0, tasks), in any order. `worker` is below size(),
  // and picks per-thread scratch. The first exception stops the loop and is rethrown here. A loop
  // inside another runs on the thread that starts it, as worker 0.
  void for_each(Index tasks, const std::function<void(Index task, int worker)>& body);

  // The same over [0, count), cut into ranges of `grain` whatever the team's size. These should
  // be short: on a crowded machine some run on one thread (see crowding.hpp).
  void for_ranges(Index count, Index grain,
                  const std::function<void(Index begin, Index end, int worker)>& body);

  // Throws if the work is to stop. The loops call it between tasks; a task that can run for over
  // 0.1 s calls it too. It costs one reading of the clock.
  void checkpoint();

 private:
  using Clock = std::chrono::steady_clock;

  void run_in_parallel(Index tasks, const std::function<void(Index, int)>& body);

  int size_;
  std::function<void()> interrupt_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point last_interrupt_ = Clock::now();
  std::atomic<bool> stopping_ = false;
  bool in_parallel_ = false;
};

}  // namespace somics
