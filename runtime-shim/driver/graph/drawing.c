/* A graph in Graphviz's DOT language. */
#include "driver/graph/graph.h"

#include <stdio.h>
#include <string.h>

#define NODE_NAME "\"graph_%llu_node_%u\""

static void print_escaped(FILE *file, const char *text) {
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') fputc('\\', file);
    fputc(*text, file);
  }
}

static void print_kernel(FILE *file, const Work *work, bool is_verbose) {
  const KernelWork *kernel = &work->kernel;
  const Function *function = handle_object(kernel->function, HANDLE_FUNCTION);
  fputs("\\n", file);
  print_escaped(file, function ? function->kernel->signature->name : is_library_work(work) ? "(ROCm)" : "(unloaded)");
  if (!is_verbose || !function) return;
  dim3 grid = kernel->grid, block = kernel->block;
  fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %u>>>%s", grid.x, grid.y, grid.z, block.x, block.y, block.z,
          kernel->shared, kernel->attributes.cooperative ? " cooperative" : "");
}

static void print_parameters(FILE *file, const Work *work) {
  const Copy *copy = &work->copy.checked;
  const CUDA_MEMSET_NODE_PARAMS *fill = &work->fill;
  switch (work->type) {
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    fprintf(file, "\\n%zu x %zu x %zu bytes from %p to %p", copy->width, copy->height, copy->depth,
            as_pointer(copy->from.address), as_pointer(copy->to.address));
    break;
  case CU_GRAPH_NODE_TYPE_MEMSET:
    fprintf(file, "\\n%zu x %zu elements of %u bytes at %p with %#x", fill->width, fill->height, fill->elementSize,
            as_pointer(fill->dst), fill->value);
    break;
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    fprintf(file, "\\n%zu bytes at %p", work->allocation.bytesize, as_pointer(work->allocation.dptr));
    break;
  case CU_GRAPH_NODE_TYPE_MEM_FREE: fprintf(file, "\\n%p", as_pointer(work->freed)); break;
  case CU_GRAPH_NODE_TYPE_HOST: fprintf(file, "\\ndata %p", work->host.userData); break;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT: fprintf(file, "\\nevent %p", (void *)work->event); break;
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: fprintf(file, "\\n%u operations", operations_count(work)); break;
  case CU_GRAPH_NODE_TYPE_CONDITIONAL:
    fprintf(file, "\\n%s", constant_name("CUgraphConditionalNodeType", work->conditional.type));
    break;
  default: break;
  }
}

static void print_node(FILE *file, const Node *node, bool is_verbose) {
  const Work *work = &node->work;
  unsigned long long graph = node->graph->id;
  const char *type = constant_name("CUgraphNodeType", work->type) + strlen("CU_GRAPH_NODE_TYPE_");
  fprintf(file, "    " NODE_NAME " [label=\"%u %s", graph, node->id, node->id, type);
  if (work->type == CU_GRAPH_NODE_TYPE_KERNEL) print_kernel(file, work, is_verbose);
  if (is_verbose) print_parameters(file, work);
  for (unsigned i = 0; i < work->child_count; i++) fprintf(file, "\\ngraph_%llu", work->children[i]->id);
  fputs("\"];\n", file);
  for (size_t i = 0; i < node->dependencies.count; i++)
    fprintf(file, "    " NODE_NAME " -> " NODE_NAME ";\n", graph, node->dependencies.items[i].node->id, graph,
            node->id);
}

static void print_graph(FILE *file, const Graph *graph, bool is_verbose) {
  fprintf(file, "  subgraph cluster_%llu {\n    label=\"graph_%llu\";\n", graph->id, graph->id);
  for (size_t i = 0; i < graph->nodes.count; i++) print_node(file, graph->nodes.items[i], is_verbose);
  fputs("  }\n", file);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const Work *work = &graph->nodes.items[i]->work;
    for (unsigned j = 0; j < work->child_count; j++) print_graph(file, work->children[j], is_verbose);
  }
}

/* Each flag asks for some more detail, and any of them gives all that there is. */
CUresult cuGraphDebugDotPrint(CUgraph handle, const char *path, unsigned flags) {
  Graph *graph = NULL;
  TRY(enter_graph(handle, &graph));
  REQUIRE(path);
  FILE *file = fopen(path, "w");
  if (!file) return CUDA_ERROR_OPERATING_SYSTEM;
  fputs("digraph dot {\n  node [shape=box];\n", file);
  print_graph(file, graph, flags != 0);
  fputs("}\n", file);
  bool has_failed = ferror(file);
  return fclose(file) != 0 || has_failed ? CUDA_ERROR_OPERATING_SYSTEM : CUDA_SUCCESS;
}
