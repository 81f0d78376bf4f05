// Help lists the calls, and Ctrl+Space completes them.
const x = buffer(new Float32Array([1, 2, 3, 4]));
queue.launch(kernels.square, x.length, x);
print(await queue.read(x));
