// Relaxes a 3-D grid with hundreds of commands, and waits on the last event alone: that is enough.
//
// This is an ordinary OpenCL program, which knows nothing of wgcl.
// Build: c++ -O2 -std=c++17 relaxation.cpp -lOpenCL      Usage: relaxation kernels/relaxation.cl

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

constexpr size_t inner = 24, side = inner + 2, cells = side * side * side;
constexpr size_t group = 4, tile_cells = (group + 2) * (group + 2) * (group + 2);
constexpr int sweeps = 100;
constexpr double weight = 0.8, ambient = 1, hot = 100;

// The same relaxation on the host. One face of the border is hot.
std::vector<double> expected() {
    std::vector<double> grid(cells, ambient);
    std::fill_n(grid.begin(), side * side, hot);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        std::vector<double> next = grid;
        for (size_t z = 0; z < inner; z++)
            for (size_t y = 0; y < inner; y++)
                for (size_t x = 0; x < inner; x++) {
                    double sum = 0;
                    for (size_t n = 0; n < 27; n++) sum += grid[((z + n / 9) * side + y + n / 3 % 3) * side + x + n % 3];
                    size_t cell = ((z + 1) * side + y + 1) * side + x + 1;
                    next[cell] = (1 - weight) * grid[cell] + weight * (sum - grid[cell]) / 26;
                }
        grid = next;
    }
    return grid;
}

template <typename Real>
bool relax(const cl::Context &context, const std::string &source, const std::string &type, double tolerance) {
    cl::Program program(context, source);
    program.build(("-D REAL=" + type).c_str());
    cl::CommandQueue queue(context);
    cl::Buffer grid(context, CL_MEM_READ_WRITE, cells * sizeof(Real)), next(context, CL_MEM_READ_WRITE, cells * sizeof(Real));
    cl::Kernel sweep(program, "sweep");
    sweep.setArg(0, grid);
    sweep.setArg(1, next);
    sweep.setArg(2, cl::Local(tile_cells * sizeof(Real)));
    sweep.setArg(3, Real(weight));

    const size_t row = side * sizeof(Real), slice = side * row;
    const cl::array<size_t, 3> origin{sizeof(Real), 1, 1}, interior{inner * sizeof(Real), inner, inner};
    auto start = std::chrono::steady_clock::now();
    queue.enqueueFillBuffer(grid, Real(ambient), 0, cells * sizeof(Real));
    queue.enqueueFillBuffer(grid, Real(hot), 0, slice);
    for (int done = 0; done < sweeps; done++) {
        queue.enqueueNDRangeKernel(sweep, cl::NullRange, {inner, inner, inner}, {group, group, group});
        queue.enqueueCopyBufferRect(next, grid, origin, origin, interior, row, slice, row, slice);
    }
    std::vector<Real> result(cells);
    cl::Event last;
    queue.enqueueReadBuffer(grid, CL_FALSE, 0, cells * sizeof(Real), result.data(), nullptr, &last);
    last.wait();
    std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;

    static const std::vector<double> reference = expected();
    size_t wrong = 0;
    for (size_t cell = 0; cell < cells; cell++) wrong += !(std::abs(result[cell] / reference[cell] - 1) <= tolerance);
    std::cout << type << ": " << sweeps << " sweeps in " << elapsed.count() << " ms, " << wrong << " cells wrong\n";
    return wrong == 0;
}

}  // namespace

int main(int argc, char **argv) try {
    std::stringstream source;
    if (argc != 2 || !(source << std::ifstream(argv[1]).rdbuf())) {
        std::cerr << "usage: relaxation kernels/relaxation.cl\n";
        return 2;
    }
    cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    std::cout << "On " << context.getInfo<CL_CONTEXT_DEVICES>()[0].getInfo<CL_DEVICE_NAME>() << ":\n";
    bool right = relax<float>(context, source.str(), "float", 1e-4);
    return relax<double>(context, source.str(), "double", 1e-12) && right ? 0 : 1;
} catch (const cl::BuildError &error) {
    for (const auto &[device, log] : error.getBuildLog()) std::cerr << log;
    return 1;
} catch (const cl::Error &error) {
    std::cerr << error.what() << " failed with " << error.err() << "\n";
    return 1;
}
