#include "machine/counters.h"

#include <stdatomic.h>

void counters_issue(Counters *counters, Queue *queue, Span result) {
  /* Hardware stalls rather than let a counter overflow. */
  if (queue->count == MAX_OUTSTANDING) counters_wait(counters, queue, MAX_OUTSTANDING - 1);
  size_t slot = (queue->oldest + queue->count++) % COUNT(queue->results);
  queue->results[slot] = result;
  queue->round_trips[slot] = 0;
  for (unsigned i = 0; i < result.count; i++) counters->awaited[result.first + i]++;
  counters->awaited_results += result.count != 0;
}

void counters_note_round_trip(Counters *counters) {
  Queue *queue = &counters->vector;
  queue->round_trips[(queue->oldest + queue->count - 1) % COUNT(queue->results)] = counters->round_trips + 1;
}

void counters_wait(Counters *counters, Queue *queue, unsigned allowed) {
  for (; queue->count > allowed; queue->count--) {
    size_t slot = queue->oldest++ % COUNT(queue->results);
    Span result = queue->results[slot];
    counters->round_trips = (unsigned)larger(counters->round_trips, queue->round_trips[slot]);
    for (unsigned i = 0; i < result.count; i++) counters->awaited[result.first + i]--;
    counters->awaited_results -= result.count != 0;
  }
  atomic_thread_fence(memory_order_acq_rel);
}

void counters_issue_scalar(Counters *counters, Span result) {
  memset(&counters->awaited[result.first], 1, result.count);
  counters->awaited_results += !counters->scalar_outstanding;
  counters->scalar_outstanding = true;
}

void counters_wait_scalar(Counters *counters, unsigned allowed) {
  if (allowed > 0 || !counters->scalar_outstanding) return;
  memset(counters->awaited, 0, SGPR_FILE);
  counters->awaited_results--;
  counters->scalar_outstanding = false;
}
