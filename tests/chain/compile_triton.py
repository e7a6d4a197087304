"""Compile the Triton kernels for a GPU architecture, in a process without the interpreter."""

import re
import sys

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from neuraltag.chain import triton_kernels
from neuraltag.chain.triton_backend import MAX_TAGS, launch_options

TYPES = {"mask": "*i1", "found": "*i1", "gold": "*i64", "paths": "*i64", "out": "*fp64"}
TYPES |= {"T": "i32", "K": "i32"}

# Triton makes a constant of an argument that is None or 1.
for K, scores, constants in [
    (17, "*fp32", {}),
    (MAX_TAGS, "*fp32", {"gold": None}),
    (1, "*fp64", {"T": 1, "K": 1}),
]:
    options = launch_options(K)
    fixed = constants | {"P": options.pop("P")}
    for kernel in (triton_kernels.forward, triton_kernels.backward, triton_kernels.viterbi):
        names = kernel.arg_names
        signature = {n: "constexpr" if n in fixed else TYPES.get(n, scores) for n in names}
        source = ASTSource(kernel, signature, {n: fixed[n] for n in names if n in fixed})
        compiled = triton.compile(source, GPUTarget("cuda", int(sys.argv[1]), 32), options)
        assert compiled.asm["cubin"]
        print(re.search(r"\.target \w+", compiled.asm["ptx"])[0])
