#include "machine/counters.h"

#include <stdatomic.h>

void counters_issue(Counters *counters, Queue *queue, Span result) {
  /* Hardware stalls rather than let a counter overflow. */
  if (queue->count == MAX_OUTSTANDING) counters_wait(counters, queue, MAX_OUTSTANDING - 1);
  queue->results[(queue->oldest + queue->count++) % COUNT(queue->results)] = result;
  for (unsigned i = 0; i < result.count; i++) counters->awaited[result.first + i]++;
  counters->awaited_results += result.count != 0;
}

void counters_wait(Counters *counters, Queue *queue, unsigned allowed) {
  for (; queue->count > allowed; queue->count--) {
    Span result = queue->results[queue->oldest++ % COUNT(queue->results)];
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
