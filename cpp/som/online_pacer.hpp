// Decides, round by round, whether a short job is worth sharing among threads.
//
// Threads that meet every few dozen microseconds lose far more than they gain once another program
// wants a core. So an account is kept against the time that one thread takes, and losses are paid
// off by working alone. The job's result must not depend on the choice.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace somics::som {

class Pacer {
 public:
  // Calls job(shared).
  template <class Job>
  void run(Job job) {
    const bool shared = loss_ <= 0 && rounds_++ % rounds_per_probe != 0;
    const auto start = std::chrono::steady_clock::now();
    job(shared);
    const double seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (shared) {
      loss_ = std::max(loss_ + seconds - alone_, -rounds_per_probe * alone_);
    } else {
      alone_ = seconds;
      loss_ -= tolerated_loss * seconds;
    }
  }

 private:
  static constexpr int rounds_per_probe = 128;
  static constexpr double tolerated_loss = 0.1;  // as a share of the time

  std::int64_t rounds_ = 0;
  double alone_ = 0, loss_ = 0;  // in seconds
};

}  // namespace somics::som
