#include "driver/memory/graph_memory.h"
#include "driver/memory/pool_cache.h"

#include <stdlib.h>

typedef struct GraphBlock {
  CUdeviceptr address;
  size_t size;
  const Device *device;
  /* It goes when no graph uses it and no launch has left it allocated. */
  int uses;
  bool is_allocated;
  struct GraphBlock *next_to_free;
} GraphBlock;

/* What one graph does with a block. */
typedef struct Use {
  GraphBlock *block;
  bool allocates, ends_freed;
  /* The stream whose later nodes may have the block again, or zero. */
  unsigned long long freed_on;
  struct Use *next;
} Use;

typedef struct GraphMemory {
  /* The graph, or before that its capture; and its executable form. Each is null once it has gone. */
  const void *graph, *exec;
  bool frees_on_launch;
  Use *uses;
  struct GraphMemory *next;
} GraphMemory;

static Lock lock = LOCK_INITIALIZER;
static GraphMemory *memories;
static atomic_int memory_count;

static GraphMemory *memory_of(const void *owner) {
  GraphMemory *memory = memories;
  while (memory && memory->graph != owner && memory->exec != owner) memory = memory->next;
  return memory;
}

static Use *uses_of(const void *owner) {
  const GraphMemory *memory = memory_of(owner);
  return memory ? memory->uses : NULL;
}

static CUresult add_use(const struct Capture *capture, Use use) {
  GraphMemory *memory = memory_of(capture);
  if (!memory) {
    memory = malloc(sizeof *memory);
    if (!memory) return CUDA_ERROR_OUT_OF_MEMORY;
    *memory = (GraphMemory){.graph = capture, .next = memories};
    memories = memory;
    memory_count++;
  }
  Use *added = malloc(sizeof *added);
  if (!added) return CUDA_ERROR_OUT_OF_MEMORY;
  use.next = memory->uses;
  *added = use;
  memory->uses = added;
  use.block->uses++;
  return CUDA_SUCCESS;
}

static GraphBlock *block_at(CUdeviceptr address) {
  Allocation allocation;
  bool is_found =
      allocation_find(address, &allocation) && allocation.kind == MEMORY_GRAPH && allocation.base == address;
  return is_found ? allocation.block : NULL;
}

static void collect_if_unused(GraphBlock *block, GraphBlock **unused) {
  if (block->uses > 0 || block->is_allocated) return;
  allocation_take(block->address, KIND_BIT(MEMORY_GRAPH), &(Allocation){0});
  block->next_to_free = *unused;
  *unused = block;
}

/* hipFree waits for any launch that is still running, so this is done without the lock. */
static void release(GraphBlock *unused) {
  for (GraphBlock *next = NULL; unused; unused = next) {
    next = unused->next_to_free;
    hip.hipFree(as_pointer(unused->address));
    free(unused);
  }
}

static CUresult reuse(const Stream *stream, const Device *device, size_t size, CUdeviceptr *address) {
  Use *best = NULL;
  for (Use *use = uses_of(stream->capture); use; use = use->next) {
    const GraphBlock *block = use->block;
    if (use->freed_on != stream->id || block->device != device || block->size < size) continue;
    if (!best || block->size < best->block->size) best = use;
  }
  if (!best) return CUDA_ERROR_NOT_FOUND;
  best->ends_freed = false;
  best->freed_on = 0;
  *address = best->block->address;
  return CUDA_SUCCESS;
}

CUresult graph_memory_allocate(const Stream *stream, const Device *device, size_t size, CUdeviceptr *address) {
  if (LOCKED(&lock, reuse(stream, device, size, address)) == CUDA_SUCCESS) return CUDA_SUCCESS;
  GraphBlock *block = malloc(sizeof *block);
  if (!block) return CUDA_ERROR_OUT_OF_MEMORY;
  *block = (GraphBlock){.size = size, .device = device};
  CUresult status = device_allocate(device, size, &block->address);
  if (status == CUDA_SUCCESS) {
    status = allocation_add((Allocation){
        .base = block->address, .size = size, .kind = MEMORY_GRAPH, .device = device->ordinal, .block = block});
  }
  if (status == CUDA_SUCCESS) status = LOCKED(&lock, add_use(stream->capture, (Use){block, .allocates = true}));
  if (status == CUDA_SUCCESS) {
    *address = block->address;
  } else {
    GraphBlock *unused = NULL;
    collect_if_unused(block, &unused);
    release(unused);
  }
  return status;
}

static CUresult capture_free(const Stream *stream, CUdeviceptr address) {
  GraphBlock *block = block_at(address);
  REQUIRE(block);
  Use *use = uses_of(stream->capture);
  while (use && use->block != block) use = use->next;
  if (!use) return add_use(stream->capture, (Use){block, .ends_freed = true});
  REQUIRE(!use->ends_freed);
  use->ends_freed = true;
  use->freed_on = stream->id;
  return CUDA_SUCCESS;
}

CUresult graph_memory_capture_free(const Stream *stream, CUdeviceptr address) {
  return LOCKED(&lock, capture_free(stream, address));
}

static CUresult free_allocated(CUdeviceptr address, GraphBlock **unused) {
  GraphBlock *block = block_at(address);
  REQUIRE(block && block->is_allocated);
  block->is_allocated = false;
  collect_if_unused(block, unused);
  return CUDA_SUCCESS;
}

CUresult graph_memory_free(CUdeviceptr address) {
  GraphBlock *unused = NULL;
  CUresult status = LOCKED(&lock, free_allocated(address, &unused));
  release(unused);
  return status;
}

void graph_memory_branch(const Stream *stream) {
  lock_acquire(&lock);
  for (Use *use = uses_of(stream->capture); use; use = use->next) {
    if (use->freed_on == stream->id) use->freed_on = 0;
  }
  lock_release(&lock);
}

static void forget(GraphMemory *memory, GraphBlock **unused) {
  GraphMemory **link = &memories;
  while (*link != memory) link = &(*link)->next;
  *link = memory->next;
  memory_count--;
  for (Use *use = NULL; (use = memory->uses); free(use)) {
    memory->uses = use->next;
    use->block->uses--;
    collect_if_unused(use->block, unused);
  }
  free(memory);
}

static void replace_owner(const void *owner, const void *successor) {
  if (memory_count == 0) return;
  GraphBlock *unused = NULL;
  lock_acquire(&lock);
  GraphMemory *memory = memory_of(owner);
  if (memory) *(memory->graph == owner ? &memory->graph : &memory->exec) = successor;
  if (memory && !memory->graph && !memory->exec) forget(memory, &unused);
  lock_release(&lock);
  release(unused);
}

void graph_memory_end_capture(const struct Capture *capture, CUgraph graph) { replace_owner(capture, graph); }
void graph_memory_disown(const void *owner) { replace_owner(owner, NULL); }

/* All null for a graph without memory. */
static GraphMemory look_up(const void *owner) {
  if (memory_count == 0 || !owner) return (GraphMemory){0};
  lock_acquire(&lock);
  const GraphMemory *memory = memory_of(owner);
  GraphMemory found = memory ? *memory : (GraphMemory){0};
  lock_release(&lock);
  return found;
}

CUresult graph_memory_check_copy(CUgraph graph) {
  return look_up(graph).graph ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult graph_memory_check_instantiate(CUgraph graph) {
  return look_up(graph).exec ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

bool graph_memory_allows_update(CUgraphExec exec, CUgraph graph) { return look_up(exec).uses == look_up(graph).uses; }

void graph_memory_instantiate(CUgraphExec exec, CUgraph graph, bool frees_on_launch) {
  lock_acquire(&lock);
  GraphMemory *memory = memory_of(graph);
  if (memory) {
    memory->exec = exec;
    memory->frees_on_launch = frees_on_launch;
  }
  lock_release(&lock);
}

static CUresult launch(const GraphMemory *memory) {
  if (!memory) return CUDA_SUCCESS;
  for (const Use *use = memory->uses; use; use = use->next)
    REQUIRE(!use->allocates || !use->block->is_allocated || memory->frees_on_launch);
  for (const Use *use = memory->uses; use; use = use->next) use->block->is_allocated = !use->ends_freed;
  return CUDA_SUCCESS;
}

CUresult graph_memory_launch(CUgraphExec exec) {
  return memory_count == 0 ? CUDA_SUCCESS : LOCKED(&lock, launch(memory_of(exec)));
}
