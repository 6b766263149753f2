// Notices when threads cost more time than they save.
//
// A parallel loop ends only when each of its threads has had a turn on a core. Beside a busy
// program that can take a whole time slice, far longer than a short loop. So an account is kept of
// wall time against the work done, and a loss is paid off by running loops on one thread.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace somics {

class Crowding {
 public:
  using Clock = std::chrono::steady_clock;
  using Duration = std::chrono::nanoseconds;

  // The processor time that the calling thread has used.
  static Duration thread_time() {
    timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  }

  bool work_alone() const { return Clock::now() < alone_until_; }

  // Enters a parallel loop that has just ended. `work` is the processor time of all its threads.
  void record(Clock::time_point start, Duration work) {
    const auto end = Clock::now();
    credit_ = std::min<Duration>(credit_ + work - (end - start), most_credit);
    if (credit_ >= Duration::zero()) return;
    alone_until_ = end + std::min<Duration>(-20 * credit_, longest_alone);  // losses stay near 5%
    credit_ = Duration::zero();
  }

 private:
  static constexpr std::chrono::milliseconds most_credit{5}, longest_alone{250};

  Duration credit_ = most_credit;
  Clock::time_point alone_until_;
};

}  // namespace somics
