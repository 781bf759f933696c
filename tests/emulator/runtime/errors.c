/* Names and descriptions of the errors that the emulator returns. */
#include <cuda_runtime_api.h>

typedef struct error_text {
    cudaError_t error;
    const char *name, *description;
} error_text;

#define NAMED(error) error, #error

static error_text text_of(cudaError_t error)
{
    static const error_text texts[] = {
        {NAMED(cudaSuccess), "no error"},
        {NAMED(cudaErrorInvalidValue), "invalid argument"},
        {NAMED(cudaErrorMemoryAllocation), "out of memory"},
        {NAMED(cudaErrorInitializationError), "initialization error"},
        {NAMED(cudaErrorInvalidConfiguration), "invalid configuration argument"},
        {NAMED(cudaErrorNoDevice), "no CUDA-capable device is detected"},
        {NAMED(cudaErrorInvalidDevice), "invalid device ordinal"},
        {NAMED(cudaErrorInvalidKernelImage), "device kernel image is invalid"},
        {NAMED(cudaErrorInvalidResourceHandle), "invalid resource handle"},
        {NAMED(cudaErrorSymbolNotFound), "named symbol not found"},
        {NAMED(cudaErrorUnknown), "unknown error"},
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (texts[i].error == error)
            return texts[i];
    return (error_text){error, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error)
{
    return text_of(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return text_of(error).description;
}
