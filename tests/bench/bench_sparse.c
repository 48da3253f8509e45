/* Times OMP, K-SVD and MFCCs on one mono recording.
 *
 * Usage: bench_sparse FILE.wav [JOB…]
 * Prints `job,ours_s,peer_s,ratio,note`, with the best of several runs, set-up included: CPU time,
 * but elapsed time in the two-thread jobs. The ratio is peer_s / ours_s. OMP's peer is its floor,
 * the sgemm for the correlations alone; that of a two-thread job is the same job on one thread.
 * peers.py times the other peers. */
#include "src/base/blas.h"
#include "src/base/maths.h"
#include "src/features/cepstra.h"
#include "src/sparse/ksvd.h"
#include "src/sparse/omp.h"

#include <sndfile.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { FRAME = 128, SPARSITY = 13, PASSES = 20, FLOOR_BLOCK = 256, FLOOR_PANEL = 1200 };

typedef struct {
    const Rows *frames;
    int rate;
    Rows *atoms;
    int copies;      /* of the recording to code, or dictionaries to learn side by side */
    double residual; /* relative; NAN if the job has none */
} Bench;

typedef void WorkFn(Bench *bench, Task *task);

static void run_floor(Bench *bench, G_GNUC_UNUSED Task *task)
{
    const int frames = (int)bench->frames->count, atoms = (int)bench->atoms->count;
    float *out = cpu_floats((size_t)FLOOR_BLOCK * FLOOR_PANEL);
    for (int f = 0; f < frames; f += FLOOR_BLOCK)
        for (int a = 0; a < atoms; a += FLOOR_PANEL)
            blas_multiply(MIN(FLOOR_BLOCK, frames - f), MIN(FLOOR_PANEL, atoms - a), FRAME, 1,
                          (Operand){rows_values(bench->frames, f), FRAME, false},
                          (Operand){rows_values(bench->atoms, a), FRAME, true}, 0, out,
                          MIN(FLOOR_PANEL, atoms));
    free(out);
}

static void encode(const Bench *bench, double *left, Task *task)
{
    g_autoptr(Coder) coder = coder_new(bench->atoms, SPARSITY);
    for (int copy = 0; copy < bench->copies; copy++) {
        g_autoptr(Rows) codes = coder_new_codes(coder);
        coder_encode(coder, bench->frames->values, bench->frames->count, codes, left, task, NULL);
    }
}

/* Like SPAMS's omp, it yields the codes alone. */
static void run_omp(Bench *bench, Task *task)
{
    encode(bench, NULL, task);
}

static void measure_omp_residual(Bench *bench, Task *task)
{
    double left = 0;
    encode(bench, &left, task);
    bench->residual =
        sqrt(left / maths_kernels()->energy(bench->frames->values, bench->frames->count * FRAME));
}

static bool learn_one(Task *task, size_t copy, void *data, GError **error)
{
    Bench *bench = data;
    const KsvdSettings settings = {(int)bench->atoms->count,  SPARSITY, PASSES,
                                   random_new(copy, "bench"), -1,       false};
    g_auto(Learned) learned = {0};
    const bool done = ksvd_learn(bench->frames, settings, &learned, task, error);
    if (copy == 0)
        bench->residual = learned.relative_residual;
    return done;
}

static void run_learn(Bench *bench, Task *task)
{
    task_for(task, bench->copies, learn_one, bench, NULL);
}

static void run_mfcc(Bench *bench, G_GNUC_UNUSED Task *task)
{
    g_autoptr(CepstrumPlan) plan = cepstrum_plan_new(bench->rate, 512, 256, 40);
    g_autoptr(Rows) cepstra = rows_new(CEPSTRA);
    cepstra_compute(plan, bench->frames->values, bench->frames->count * FRAME, cepstra);
}

typedef struct {
    const char *name;
    WorkFn *work, *peer;
    int atoms, copies, threads, runs;
} Job;

static const Job JOBS[] = {
    {"omp_128x600", run_omp, run_floor, 600, 1, 1, 7},
    {"omp_128x1200", run_omp, run_floor, 1200, 1, 1, 5},
    {"learn", run_learn, NULL, 150, 1, 1, 3},
    {"mfcc", run_mfcc, NULL, 0, 1, 1, 7},
    {"omp_8_times_two_threads", run_omp, run_omp, 600, 8, 2, 3},
    {"learn_two_threads", run_learn, run_learn, 150, 1, 2, 3},
    {"learn_4_times_two_threads", run_learn, run_learn, 150, 4, 2, 2},
    {"omp_128x6000", run_omp, run_floor, 6000, 1, 1, 2},
    {"omp_128x30000", run_omp, run_floor, 30000, 1, 1, 1},
};

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double best_time(const Job *job, WorkFn *work, Bench *bench, int threads)
{
    const clockid_t clock = job->threads > 1 ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
    g_autoptr(Pool) pool = pool_new(threads);
    double best = INFINITY;
    for (int run = 0; run < job->runs; run++) {
        g_autoptr(Progress) progress = progress_new(NULL, NULL);
        Task task = task_begin(pool, progress);
        const double start = seconds_on(clock);
        work(bench, &task);
        best = fmin(best, seconds_on(clock) - start);
        task_end(&task);
    }
    return best;
}

/* Uniform noise, which peers.py can make too. */
static Rows *noise_atoms(int count)
{
    const MathsKernels *maths = maths_kernels();
    Rows *atoms = rows_new(FRAME);
    rows_grow(atoms, count);
    for (int a = 0; a < count; a++) {
        float *atom = rows_values(atoms, a);
        for (int i = 0; i < FRAME; i++)
            atom[i] = (float)(0x1p-64 * (double)random_at(0, (uint64_t)a * FRAME + i) - 0.5);
        maths->rescale(atom, (float)(1 / sqrt(maths->energy(atom, FRAME))), atom, 0, FRAME);
    }
    return atoms;
}

static void report(const Job *job, const Rows *frames, int rate)
{
    g_autoptr(Rows) atoms = noise_atoms(job->atoms);
    Bench bench = {frames, rate, atoms, job->copies, NAN};
    const double ours = best_time(job, job->work, &bench, job->threads);
    const double peer = job->peer ? best_time(job, job->peer, &bench, 1) : NAN;
    printf("%s,%.5f,", job->name, ours);
    if (job->peer)
        printf("%.5f,%.2f,", peer, peer / ours);
    else
        printf(",,");
    printf("%s", cpu_isa_name(cpu_isa()));
    if (job->peer == run_floor) {
        best_time(&(Job){.runs = 1}, measure_omp_residual, &bench, 1);
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("; %.2f times the sgemm floor; peak so far %ld MiB", ours / peer,
               usage.ru_maxrss / 1024);
    }
    if (!isnan(bench.residual))
        printf("; relative residual %.4f", bench.residual);
    printf("\n");
}

int main(int argc, char **argv)
{
    blas_prepare();
    SF_INFO info = {0};
    SNDFILE *file = argc > 1 ? sf_open(argv[1], SFM_READ, &info) : NULL;
    if (!file || info.channels != 1) {
        g_printerr("usage: bench_sparse FILE.wav [JOB...], with a readable mono file\n");
        return 2;
    }
    g_autoptr(Rows) frames = rows_new(FRAME);
    float frame[FRAME];
    while (sf_readf_float(file, frame, FRAME) == FRAME)
        rows_append(frames, &(Rows){FRAME, FRAME, .count = 1, .values = frame}, 0, 1);
    sf_close(file);
    for (size_t j = 0; j < G_N_ELEMENTS(JOBS); j++)
        if (argc == 2 || g_strv_contains((const char *const *)argv + 2, JOBS[j].name))
            report(&JOBS[j], frames, info.samplerate);
    return 0;
}
