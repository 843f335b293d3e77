import faiss
import numpy as np
from job import ON_GPU, answer, random

vectors, queries = (random.standard_normal((count, 16), np.float32) for count in (400, 8))
if ON_GPU:
    resources = faiss.StandardGpuResources()
    resources.setTempMemory(16 << 20)

results = {}
for kind in "Flat", "IVF4,Flat", "IVF4,PQ4np":
    # Both sides train on the CPU, so that they search the same clusters.
    index = faiss.index_factory(16, kind)
    index.train(vectors)
    if kind != "Flat":
        index.nprobe = 2
    if ON_GPU:
        index = faiss.index_cpu_to_gpu(resources, 0, index)
    index.add(vectors)
    results[f"{kind} distances"], results[f"{kind} neighbours"] = index.search(queries, 5)
answer(**results)
