"""Splits the 3-D relaxation over MPI ranks, a device a rank, and compares the result with one rank's.

Usage: mpirun -n 2 python3 relaxation_mpi.py

Each rank owns a slab of layers, and swaps its outer layers with its neighbours after every sweep.
"""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
from mpi4py import MPI
from numpy.typing import NDArray

SIDE = 32
LAYERS_PER_RANK = 16
SWEEPS = 20
WEIGHT = 0.8
GROUP = (8, 4, 4)

Grid = NDArray[np.float32]


def open_device() -> cl.CommandQueue:
    """The ranks on one machine take its devices in turn."""
    platforms = [platform for platform in cl.get_platforms() if platform.name == "wgcl"]
    if not platforms:
        sys.exit("pyopencl does not list wgcl; install it with pip, or run this under `wgcl exec`")
    devices = platforms[0].get_devices()
    devices = [device for device in devices if device.type == devices[0].type]
    rank_on_machine = MPI.COMM_WORLD.Split_type(MPI.COMM_TYPE_SHARED).Get_rank()
    return cl.CommandQueue(cl.Context([devices[rank_on_machine % len(devices)]]))


def relax(queue: cl.CommandQueue, slab: Grid, ranks: MPI.Comm) -> Grid:
    """Relaxes a slab that has a border of one cell, and returns its own layers."""
    source = (Path(__file__).parent / "kernels/relaxation.cl").read_text()
    sweep = cl.Kernel(cl.Program(queue.context, source).build("-D REAL=float"), "sweep")
    grid, following = (cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=slab) for _ in range(2))
    tile = cl.LocalMemory(slab.itemsize * int(np.prod([size + 2 for size in GROUP])))
    layers, sent, received = len(slab) - 2, np.empty_like(slab[0]), np.empty_like(slab[0])
    rank = ranks.Get_rank()
    for _ in range(SWEEPS):
        # pyopencl's types leave local memory out.
        sweep(queue, (SIDE, SIDE, layers), GROUP, grid, following, tile, np.float32(WEIGHT))  # type: ignore[arg-type]
        grid, following = following, grid
        for neighbour, own, border in [(rank - 1, 1, 0), (rank + 1, layers, layers + 1)]:
            if 0 <= neighbour < ranks.Get_size():
                cl.enqueue_copy(queue, sent, grid, src_offset=own * sent.nbytes)
                ranks.Sendrecv(sent, neighbour, recvbuf=received, source=neighbour)
                cl.enqueue_copy(queue, grid, received, dst_offset=border * sent.nbytes)
    result = np.empty_like(slab)
    cl.enqueue_copy(queue, result, grid)
    return result[1:-1]


def main() -> None:
    world, queue = MPI.COMM_WORLD, open_device()
    rank, size = world.Get_rank(), world.Get_size()
    whole = np.random.default_rng(1).random((size * LAYERS_PER_RANK + 2, SIDE + 2, SIDE + 2), dtype=np.float32)
    first = rank * LAYERS_PER_RANK
    slabs = world.gather(relax(queue, whole[first : first + LAYERS_PER_RANK + 2], world))
    if slabs is not None:
        alone = relax(queue, whole, MPI.COMM_SELF)
        difference = float(np.abs(np.concatenate(slabs) - alone).max())
        print(f"{size} ranks, {SWEEPS} sweeps on {queue.device.name}: at most {difference} from one rank's result")
        if not difference <= 1e-6 or np.array_equal(alone, whole[1:-1]):
            sys.exit("the results are wrong")


if __name__ == "__main__":
    main()
