/* Schedules waves on host threads. Each worker thread runs the waves of its blocks round-robin. It holds one block at a
 * time, which suits the cache, and admits more, up to what the device could hold, when those seem to wait for blocks
 * that have not started. With a seed there is one worker, which holds several blocks and gives their waves time slices
 * of random lengths. */
#include "launch/counts.h"
#include "launch/order.h"
#include "launch/setup.h"
#include "launch/spinning.h"
#include "support/host.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  SLICE = 2048,           /* Instructions in a wave's time slice. */
  WORTH_A_THREAD = 20000, /* Instructions after which a worker starts another. */
  ADMIT_ANYWAY = 4000000, /* Instructions after which it admits a block, in case of a wait that goes undetected. */
  SEEDED_BLOCKS = 16,     /* The most that a seeded worker holds unless they wait for more. */
  SEEDED_TURN_BITS = 12,
  EAGER_ROUNDS = 64,
  NAP_MICROSECONDS = 200,
  DEADLOCK_SECONDS = 2,
  DEADLOCK_SECONDS_ON_HOST_MEMORY = 60, /* Another thread of the program might still write there. */
};

typedef struct {
  const Launch *launch;
  bool (*host_is_stuck)(void);
  Order order;
  Region dispatch;
  unsigned multiprocessors;
  uint64_t block_count;
  _Atomic uint64_t next_block;
  atomic_int free_slots, free_cores;
  bool is_counted;
  atomic_uint round_trips; /* The most of any wave. */
} Grid;

typedef struct {
  Grid *grid;
  RegionCache regions;
  Caches *caches[MAX_MULTIPROCESSORS]; /* Made when first needed. No other worker's blocks share them. */
  Block **blocks;                      /* The running ones, then the spare ones. */
  size_t running, created;
  uint64_t executed, last_admission;
  pthread_t helpers[2];
  unsigned helper_count;
  uint64_t stuck_rounds, standstill, last_look, seen_revivals;
} Worker;

typedef struct {
  bool worked, waited, read_host;
} Round;

static _Atomic uint64_t total_executed;
/* Over all launches: workers that are not stuck, and how often one has stopped being so. */
static atomic_int busy_workers;
static _Atomic uint64_t revivals;

uint64_t executed_instructions(void) { return total_executed; }

static bool take_one(atomic_int *supply) {
  for (int left = *supply; left > 0;)
    if (atomic_compare_exchange_weak(supply, &left, left - 1)) return true;
  return false;
}

static bool admit(Worker *worker) {
  Grid *grid = worker->grid;
  worker->last_admission = worker->executed;
  if (!take_one(&grid->free_slots)) return false;
  uint64_t index = grid->next_block++;
  if (index >= grid->block_count) return false;

  if (worker->running == worker->created) {
    worker->blocks = (Block **)grow((void *)worker->blocks, worker->created, sizeof(Block *));
    worker->blocks[worker->created++] = block_create(grid->launch);
  }
  Block *block = worker->blocks[worker->running++];
  unsigned multiprocessor = (index + order_draw(&grid->order, grid->multiprocessors)) % grid->multiprocessors;
  Caches **caches = &worker->caches[multiprocessor];
  if (!*caches) *caches = caches_create();
  block_start(block, grid->launch, index, (BlockLocation){&worker->regions, multiprocessor, *caches});
  block->leaves_barriers_together = !grid->order.is_seeded;
  block->counts_runs = grid->is_counted;
  return true;
}

static void run_block(Worker *worker, Block *block, Round *round) {
  Order *order = &worker->grid->order;
  unsigned first = order_draw(order, block->wave_count);
  for (unsigned i = 0; i < block->wave_count; i++) {
    Wave *wave = &block->waves[(first + i) % block->wave_count];
    if (wave->state != RUNNING) continue;
    if (wave->progress.budget <= 0 && !wave->paused) wave->progress.budget = SLICE;
    if (order->is_seeded) wave->short_turn = 1 + order_draw(order, 1U << order_draw(order, SEEDED_TURN_BITS));
    worker->executed += wave_run(wave);
    if (wave->state != ENDED && wave->progress.budget <= 0 && !wave->paused) round->waited |= end_slice(wave);
    round->worked |= wave->state == ENDED || !is_spinning(wave);
    round->read_host |= wave->progress.read_host;
  }
}

static void shuffle_blocks(Worker *worker) {
  for (size_t i = 0; i < worker->running; i++) {
    size_t other = i + order_draw(&worker->grid->order, (uint32_t)(worker->running - i));
    Block *block = worker->blocks[i];
    worker->blocks[i] = worker->blocks[other];
    worker->blocks[other] = block;
  }
}

static void note_round_trips(Grid *grid, const Block *block) {
  for (const Wave *wave = block->waves; wave < block->waves + block->wave_count; wave++) {
    unsigned own = wave->counters.round_trips, most = grid->round_trips;
    while (own > most && !atomic_compare_exchange_weak(&grid->round_trips, &most, own)) continue;
  }
}

static Round run_round(Worker *worker) {
  Round round = {0};
  shuffle_blocks(worker);
  region_cache_refresh(&worker->regions);
  for (size_t i = 0; i < worker->running;) {
    Block *block = worker->blocks[i];
    run_block(worker, block, &round);
    if (block->alive) {
      i++;
      continue;
    }
    note_round_trips(worker->grid, block);
    worker->blocks[i] = worker->blocks[--worker->running];
    worker->blocks[worker->running] = block;
    worker->grid->free_slots++;
  }
  return round;
}

static _Noreturn void report_deadlock(const Worker *worker) {
  const Block *block = worker->blocks[0];
  const Wave *wave = block->waves;
  for (const Wave *other = wave; other < block->waves + block->wave_count; other++)
    if (wave->state == ENDED || (wave->state != RUNNING && other->state == RUNNING)) wave = other;
  bool unstarted = worker->grid->next_block < worker->grid->block_count;
  fault(wave, "deadlock: every wave waits for another%s",
        unstarted ? ", and the other blocks do not fit beside them" : "");
}

static void stay_stuck(Worker *worker, bool read_host) {
  if (worker->stuck_rounds++ == 0) busy_workers--;
  if (worker->stuck_rounds < EAGER_ROUNDS) {
    sched_yield();
    return;
  }
  usleep(NAP_MICROSECONDS);
  /* A long gap means that the process was stopped or starved, so at most 10 ms of it count toward a deadlock. */
  uint64_t now = nanoseconds(), revived = revivals;
  worker->standstill += smaller(now - worker->last_look, 10000000);
  worker->last_look = now;
  if (busy_workers > 0 || revived != worker->seen_revivals || !worker->grid->host_is_stuck()) worker->standstill = 0;
  worker->seen_revivals = revived;
  if (worker->standstill / 1000000000 >= (read_host ? DEADLOCK_SECONDS_ON_HOST_MEMORY : DEADLOCK_SECONDS))
    report_deadlock(worker);
}

static void become_busy(Worker *worker) {
  worker->stuck_rounds = 0;
  busy_workers++;
  revivals++;
}

static void *work(void *grid);

static void start_helper_thread(Worker *worker) {
  Grid *grid = worker->grid;
  if (worker->helper_count == COUNT(worker->helpers) ||
      worker->executed < WORTH_A_THREAD * (worker->helper_count + 1UL))
    return;
  if (grid->next_block >= grid->block_count || !take_one(&grid->free_cores)) return;
  worker->helper_count += start_thread(&worker->helpers[worker->helper_count], work, grid);
}

/* Blocks start in the order of their indices, which decoupled look-back scans count on. */
static bool fill(Worker *worker, size_t blocks) {
  while (worker->running < blocks)
    if (!admit(worker)) break;
  return worker->running > 0;
}

static void *work(void *grid) {
  Worker worker = {.grid = grid};
  size_t held = worker.grid->order.is_seeded ? SEEDED_BLOCKS : 1;
  worker.regions = (RegionCache){.regions = {worker.grid->dispatch}, .device_mask = worker.grid->launch->device_mask};
  become_busy(&worker);
  while (fill(&worker, held)) {
    Round round = run_round(&worker);
    start_helper_thread(&worker);
    size_t wanted = round.waited ? worker.running : worker.executed - worker.last_admission > ADMIT_ANYWAY;
    while (wanted-- && admit(&worker)) round.worked = true;
    if (!round.worked)
      stay_stuck(&worker, round.read_host);
    else if (worker.stuck_rounds)
      become_busy(&worker);
  }
  busy_workers--;
  total_executed += worker.executed;

  for (size_t i = 0; i < worker.created; i++) block_destroy(worker.blocks[i]);
  free((void *)worker.blocks);
  for (unsigned i = 0; i < worker.grid->multiprocessors; i++) free(worker.caches[i]);
  for (unsigned i = 0; i < COUNT(worker.helpers); i++)
    if (i < worker.helper_count) pthread_join(worker.helpers[i], NULL);
  return NULL;
}

void run_kernel(const Launch *given, bool (*host_is_stuck)(void)) {
  Launch own = *given, *launch = &own;
  unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
  unsigned multiprocessors = multiprocessor_count();
  Order order = order_from_environment();
  Grid grid = {
      .launch = launch,
      .host_is_stuck = host_is_stuck,
      .order = order,
      .dispatch = launch->dispatch.packet ? (Region){0} : build_dispatch(launch),
      .block_count = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2],
      .multiprocessors = multiprocessors,
      .free_slots = (int)(multiprocessors * larger(resident_blocks(launch->kernel, threads, launch->dynamic_lds), 1)),
      .free_cores = order.is_seeded ? 0 : usable_cores() - 1,
      .is_counted = counts_are_wanted(),
  };
  work(&grid);
  if (grid.is_counted) counts_write(launch, grid.round_trips);
  free(grid.dispatch.bytes);
}
