#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_environment(const char *const *settings)
{
    clearenv();
    for (; settings && *settings; settings += 2)
        setenv(settings[0], settings[1], 1);
}

outcome run_program(void (*program)(bool planted), bool planted, const char *const *settings)
{
    FILE *errors = tmpfile();
    ck_assert_ptr_nonnull(errors);
    (void)fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(fileno(errors), STDERR_FILENO);
        set_environment(settings);
        program(planted);
        exit(EXIT_SUCCESS);
    }
    ck_assert_int_gt(child, 0);
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    outcome result = {.succeeded = status == 0};
    ck_assert_int_ge(pread(fileno(errors), result.errors, sizeof result.errors - 1, 0), 0);
    (void)fclose(errors);
    return result;
}

void expect(bool holds, const char *text, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "line %d: expected %s\n", line, text);
    _exit(EXIT_FAILURE);
}

void expect_value(double found, double wanted)
{
    if (found == wanted)
        return;
    (void)fprintf(stderr, "wrong result: %g, not %g\n", found, wanted);
    _exit(EXIT_FAILURE);
}

rig open_rig(void)
{
    rig r = {0};
    MUST(cudaStreamCreateWithFlags(&r.stream, cudaStreamNonBlocking));
    MUST(cudaLibraryLoadData(&r.library, "emulated", NULL, NULL, 0, NULL, NULL, 0));
    MUST(cudaMallocHost((void **)&r.pinned, VALUE_BYTES));
    MUST(cudaMalloc((void **)&r.device, VALUE_BYTES));
    for (int i = 0; i < N_VALUES; i++)
        r.pinned[i] = i;
    return r;
}

void close_rig(rig *r)
{
    MUST(cudaFree(r->device));
    MUST(cudaFreeHost(r->pinned));
    MUST(cudaLibraryUnload(r->library));
    MUST(cudaStreamDestroy(r->stream));
}

void upload(const rig *r)
{
    MUST(cudaMemcpyAsync(r->device, r->pinned, VALUE_BYTES, cudaMemcpyHostToDevice, r->stream));
}

void download(const rig *r)
{
    MUST(cudaMemcpyAsync(r->pinned, r->device, VALUE_BYTES, cudaMemcpyDeviceToHost, r->stream));
}

cudaKernel_t kernel_named(const rig *r, const char *name)
{
    cudaKernel_t kernel = NULL;
    MUST(cudaLibraryGetKernel(&kernel, r->library, name));
    return kernel;
}

cudaError_t launch(const rig *r, const char *name, sample_argument argument, size_t shared_bytes)
{
    void *arguments[] = {&argument};
    return cudaLaunchKernel(kernel_named(r, name), (dim3){N_BLOCKS, 1, 1}, (dim3){N_THREADS, 1, 1},
                            arguments, shared_bytes, r->stream);
}

void round_trip(const rig *r, const char *name, int offset, bool planted)
{
    upload(r);
    MUST(launch(r, name, (sample_argument){r->device, offset, planted}, SHARED_BYTES));
    download(r);
    MUST(cudaStreamSynchronize(r->stream));
}
