#include "src/base/pack.h"
#include "src/classify/kind.h"
#include "src/classify/splits.h"
#include "tests/classify/clouds.h"
#include "tests/support/support.h"

static const CloudShape DENSE = {
    .columns = 8, .classes = 3, .modes = 1, .spread = 0.6, .clip_rows = 4};
static const CloudShape SPARSE = {
    .columns = 120, .classes = 2, .modes = 1, .spread = 0.6, .clip_rows = 4, .width = 6};

/* Tuned, but small enough to be quick. */
static const Hyper SMALL = {NAN, NAN, NAN, 128};

static void test_kernel_values(void)
{
    const CloudShape shapes[] = {{37, 2, 1, 1, 1, 0}, {40, 2, 1, 0.5, 1, 5}};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        g_autoptr(Cloud) landmarks = cloud_new(shapes[s], 70, 1),
                         cloud = cloud_new(shapes[s], 7, 2);
        g_autoptr(Basis) basis = basis_new(landmarks->rows, 0.03);
        const size_t stride = (size_t)basis_stride(basis);
        g_autofree float *values = g_new(float, 7 * stride), *alone = g_new(float, stride);
        basis_apply(basis, cloud->rows, 0, 7, values);
        for (size_t row = 0; row < 7; row++) {
            float a[40], b[40];
            rows_expand(cloud->rows, row, a);
            for (size_t j = 0; j < 70; j++) {
                rows_expand(basis_landmarks(basis), j, b);
                double distance = 0;
                for (int i = 0; i < shapes[s].columns; i++)
                    distance += pow(a[i] - b[i], 2);
                g_assert_cmpfloat_with_epsilon(values[row * stride + j], exp(-0.03 * distance),
                                               1e-5);
            }
            basis_apply(basis, cloud->rows, row, 1, alone);
            for (size_t j = 0; j < stride; j++)
                g_assert_cmpfloat(alone[j], ==, values[row * stride + j]);
        }
    }
}

/* Five places, each the class's own 80% of the time: their majority is right in 94.2% of rows. */
static void test_sparse_rows(const void *kind)
{
    g_autoptr(Cloud) train = cloud_new(SPARSE, 300, 1), test = cloud_new(SPARSE, 400, 2);
    g_autoptr(Classifier) classifier = cloud_train(kind, train, SMALL, 1);
    g_assert_cmpfloat(cloud_accuracy(classifier, test), >, 91);
}

/* Far too many columns for the landmarks to cover. */
static void test_svm_keeps_up_on_wide_sparse_rows(void)
{
    CloudShape shape = SPARSE;
    shape.columns = 600;
    g_autoptr(Cloud) train = cloud_new(shape, 400, 1), test = cloud_new(shape, 400, 2);
    const Hyper hyper = {1, 1, NAN, 16};
    g_autoptr(Classifier) linear = cloud_train("linear", train, hyper, 1);
    g_autoptr(Classifier) rbf = cloud_train("svm", train, hyper, 1);
    g_assert_cmpfloat(cloud_accuracy(rbf, test), >, cloud_accuracy(linear, test) - 2);
}

/* More classes than a row has rivals. Each dense class is one unit Gaussian, for which LDA is the
 * best rule. Two or more of a sparse row's four places are its class's own in 83% of rows. */
static void test_many_classes(const void *kind)
{
    const CloudShape dense = {12, 40, 1, 1.2, 4, 0}, sparse = {1500, 30, 1, 0.6, 4, 5};
    const Hyper hyper = {1, 0.3, NAN, 64};
    g_autoptr(Cloud) train = cloud_new(dense, 400, 1), test = cloud_new(dense, 400, 2);
    g_autoptr(Classifier) ours = cloud_train(kind, train, hyper, 2);
    g_autoptr(Classifier) lda = cloud_train("lda", train, OPEN_HYPER, 1);
    g_assert_cmpfloat(cloud_accuracy(ours, test), >, cloud_accuracy(lda, test) - 5.5);
    g_autoptr(Cloud) codes = cloud_new(sparse, 400, 1), other_codes = cloud_new(sparse, 400, 2);
    g_autoptr(Classifier) of_codes = cloud_train(kind, codes, hyper, 2);
    g_assert_cmpfloat(cloud_accuracy(of_codes, other_codes), >, 68);
}

static double recall(const Classifier *classifier, CloudShape shape, int label)
{
    g_autoptr(Cloud) cloud = cloud_new(shape, 0, 9);
    for (int clip = 0; clip < 200; clip++)
        cloud_add_clip(cloud, label);
    return cloud_accuracy(classifier, cloud);
}

static void test_95_against_5(const void *kind)
{
    const CloudShape shape = {
        .columns = 2, .classes = 2, .modes = 1, .spread = 2.5, .clip_rows = 12};
    g_autoptr(Cloud) train = cloud_new(shape, 0, 1);
    for (int clip = 0; clip < 100; clip++)
        cloud_add_clip(train, clip >= 95);
    g_autoptr(Classifier) classifier = cloud_train(kind, train, (Hyper){1, 0.3, NAN, 64}, 1);
    const double common = recall(classifier, shape, 0), rare = recall(classifier, shape, 1);
    g_assert_cmpfloat(common, <, 95); /* the classes overlap, so the weights matter */
    g_assert_cmpfloat(rare, >, 65);
    g_assert_cmpfloat_with_epsilon(rare, common, 10);
}

/* Every group is a cluster of its own, with a label that means nothing. Splits that cut through
 * groups would be sure of themselves. */
static void test_meaningless_labels(const void *kind)
{
    const CloudShape shape = {.columns = 20, .classes = 2, .modes = 1 << 20, .spread = 5, 8, 0};
    g_autoptr(Cloud) train = cloud_new(shape, 160, 1), test = cloud_new(shape, 400, 2);
    g_autoptr(Classifier) classifier = cloud_train(kind, train, SMALL, 1);
    g_assert_cmpfloat_with_epsilon(cloud_accuracy(classifier, test), 50, 6);
    g_autofree float *probabilities = cloud_predict(classifier, test);
    double confidence = 0;
    for (size_t row = 0; row < test->rows->count; row++)
        confidence += fmaxf(probabilities[2 * row], probabilities[2 * row + 1]);
    g_assert_cmpfloat(confidence / (double)test->rows->count, <, 0.65);
}

typedef Verdict Judge(const Classifier *classifier, const float *probabilities, size_t rows);

static void assert_calibrated(const Classifier *classifier, Judge *judge, const Cloud *cloud,
                              const float *probabilities, size_t rows)
{
    double right = 0, confidence = 0;
    for (size_t row = 0; row < cloud->rows->count; row += rows) {
        const Verdict verdict = judge(classifier, probabilities + row * cloud->shape.classes, rows);
        g_assert_cmpfloat(verdict.confidence, >, 1.0 / cloud->shape.classes - 1e-6);
        right += verdict.label == g_array_index(cloud->labels, int, row);
        confidence += verdict.confidence;
    }
    const double count = (double)cloud->rows->count / (double)rows;
    g_assert_cmpfloat(right / count, <, 0.97);
    g_assert_cmpfloat_with_epsilon(confidence / count, right / count, 0.04);
}

static void test_calibration(const void *kind)
{
    CloudShape shape = DENSE;
    shape.spread = 0.35;
    g_autoptr(Cloud) train = cloud_new(shape, 1500, 1), test = cloud_new(shape, 1500, 2);
    g_autoptr(Classifier) classifier = cloud_train(kind, train, (Hyper){1, 0.3, NAN, 64}, 1);
    g_autofree float *probabilities = cloud_predict(classifier, test);
    assert_calibrated(classifier, classifier_vote, test, probabilities, 1);
    assert_calibrated(classifier, classifier_vote, test, probabilities, shape.clip_rows);
    assert_calibrated(classifier, classifier_average, test, probabilities, shape.clip_rows);
}

static void test_vote_and_average(void)
{
    g_autoptr(Cloud) train = cloud_new(DENSE, 30, 1);
    g_autoptr(Classifier) classifier = cloud_train("lda", train, OPEN_HYPER, 1);
    const float rows[] = {0.4F, 0.35F, 0.25F, 0.4F, 0.35F, 0.25F, 0, 1, 0};
    const Verdict narrow = classifier_vote(classifier, rows, 3);
    g_assert_cmpint(narrow.label, ==, 0);
    g_assert_true(narrow.confidence > 1.0 / 3 && narrow.confidence <= 0.5);
    g_assert_cmpint(classifier_average(classifier, rows, 3).label, ==, 1);
    g_assert_cmpint(classifier_vote(classifier, rows + 3, 2).label, ==, 1);
    g_assert_cmpfloat_with_epsilon(classifier_vote(classifier, rows, 1).confidence, 0.4, 1e-6);
}

static void test_thread_counts(const void *kind)
{
    const CloudShape shapes[] = {DENSE, SPARSE};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        g_autoptr(Cloud) cloud = cloud_new(shapes[s], 150, 1);
        const Hyper hyper = {1, NAN, NAN, 64};
        g_autoptr(Classifier) one = cloud_train(kind, cloud, hyper, 1);
        g_autoptr(Classifier) four = cloud_train(kind, cloud, hyper, 4);
        g_autoptr(GBytes) first = pack_serialise(classifier_pack(one));
        g_autoptr(GBytes) second = pack_serialise(classifier_pack(four));
        g_assert_true(g_bytes_equal(first, second));
    }
}

static void test_one_group_a_class(const void *kind)
{
    CloudShape shape = {.columns = 8, .classes = 3, .modes = 1, .spread = 3, .clip_rows = 50};
    g_autoptr(Cloud) test = cloud_new(shape, 6, 2);
    for (; shape.clip_rows > 0; shape.clip_rows /= 5) {
        g_autoptr(Cloud) train = cloud_new(shape, 3, 1);
        g_autoptr(Classifier) classifier = cloud_train(kind, train, OPEN_HYPER, 1);
        g_assert_cmpfloat(cloud_accuracy(classifier, test), >, 75);
    }
}

/* Groups of mixed labels and any numbers; the last class has a single group. */
static void test_inner_folds(void)
{
    g_autoptr(Cloud) cloud = cloud_new(DENSE, 0, 1);
    for (int clip = 0; clip < 25; clip++)
        cloud_add_clip(cloud, clip == 24 ? 2 : clip % 2);
    Examples examples = cloud_examples(cloud);
    int groups[100];
    for (int row = 0; row < 100; row++)
        groups[row] = row / 12 * 200000000;
    examples.groups = groups;
    bool by_group;
    g_autofree uint8_t *folds = inner_folds(&examples, random_new(0, "folds"), &by_group);
    g_assert_true(by_group);
    unsigned used = 0;
    for (int row = 0; row < 100; row++) {
        g_assert_cmpint(folds[row], ==, folds[row - row % 12]);
        g_assert_true((folds[row] == NEVER_HELD_OUT) == (examples.labels[row] == 2));
        used |= 1U << folds[row];
    }
    g_assert_cmpint(__builtin_popcount(used), ==, INNER_FOLDS + 1);
}

static void test_wild_values(const void *kind)
{
    g_autoptr(Cloud) cloud = cloud_new(DENSE, 9, 1);
    const size_t count = cloud->rows->count;
    for (int round = 0; round < 2; round++) {
        if (round == 0)
            cloud->rows->values[5] = 3e38F;
        else
            memset(cloud->rows->values, 0, count * DENSE.columns * sizeof(float));
        g_autoptr(Classifier) classifier = cloud_train(kind, cloud, OPEN_HYPER, 1);
        memcpy(cloud->rows->values, (float[]){NAN, INFINITY, -3e38F}, 3 * sizeof(float));
        g_autofree float *probabilities = cloud_predict(classifier, cloud);
        for (const float *row = probabilities; row < probabilities + 3 * count; row += 3)
            g_assert_cmpfloat_with_epsilon(row[0] + row[1] + row[2], 1, 1e-5);
    }
}

static void assert_refused(const Cloud *cloud, Hyper hyper, const char *cause)
{
    g_auto(TestTask) test = test_task(1);
    g_autoptr(GError) error = NULL;
    const Examples examples = cloud_examples(cloud);
    g_assert_null(classifier_train(classifier_kind("lda", NULL), &examples, hyper,
                                   random_new(0, "train"), &test.task, &error));
    assert_contains(error->message, cause);
}

static void test_refusals(void)
{
    g_autoptr(Cloud) cloud = cloud_new(DENSE, 2, 1);
    assert_refused(cloud, OPEN_HYPER, "class 3 of 3");
    cloud_add_clip(cloud, 2);
    assert_refused(cloud, (Hyper){0, NAN, NAN, NAN}, "cost");
    assert_refused(cloud, (Hyper){NAN, NAN, NAN, 1e9}, "landmarks");
    g_autoptr(Classifier) classifier = cloud_train("lda", cloud, OPEN_HYPER, 1);
    rows_values(cloud->rows, 3)[1] = NAN;
    assert_refused(cloud, OPEN_HYPER, "feature 2");
    g_autoptr(Cloud) wide = cloud_new((CloudShape){30000, 2, 1, 0.5, 1, 13}, 2, 1);
    assert_refused(wide, OPEN_HYPER, "linear takes more");

    g_auto(TestTask) test = test_task(1);
    g_autoptr(GError) mismatch = NULL, misspelt = NULL;
    float probabilities[6];
    g_assert_false(
        classifier_predict(classifier, wide->rows, probabilities, &test.task, &mismatch));
    assert_contains(mismatch->message, "8 dense");
    g_assert_null(classifier_kind("liner", &misspelt));
    assert_contains(misspelt->message, "linear");
}

static void cancel_at_notice(void *progress, NoticeKind kind G_GNUC_UNUSED, const char *text)
{
    assert_contains(text, "not converged");
    progress_cancel(*(Progress **)progress);
}

/* At such a cost, overlapping classes make the solver give up with a warning. That cancels the
 * work, between the first cost and the second. */
static void test_cancel_midway(void)
{
    g_autoptr(Progress) progress = progress_new(cancel_at_notice, &progress);
    g_autoptr(Pool) pool = pool_new(1);
    g_autoptr(Cloud) cloud = cloud_new(DENSE, 60, 1);
    const Examples examples = cloud_examples(cloud);
    const Fit fit = {(const double[]){1e6, 1e6}, 2, false, random_new(0, "train")};
    g_autoptr(Lesson) lesson = lesson_draw(&examples, NULL, NULL, cloud->rows->count, fit.random);
    g_autoptr(GError) error = NULL;
    Task task = task_begin(pool, progress);
    g_assert_null(linear_kind.fit(lesson, &fit, &OPEN_HYPER, &task, &error));
    g_assert_true(error_is(error, ERROR_CANCELLED));
    task_end(&task);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    test_add_per_isa("/classifier/kernel", test_kernel_values);
    test_add_per_kind("/classifier/sparse", test_sparse_rows);
    test_add_per_kind("/classifier/95-against-5", test_95_against_5);
    test_add_per_kind("/classifier/meaningless-labels", test_meaningless_labels);
    test_add_per_kind("/classifier/calibration", test_calibration);
    test_add_per_kind("/classifier/threads", test_thread_counts);
    test_add_per_kind("/classifier/one-group-a-class", test_one_group_a_class);
    test_add_per_kind("/classifier/wild-values", test_wild_values);
    g_test_add_data_func("/classifier/many-classes/linear", "linear", test_many_classes);
    g_test_add_data_func("/classifier/many-classes/svm", "svm", test_many_classes);
    g_test_add_func("/classifier/wide-sparse", test_svm_keeps_up_on_wide_sparse_rows);
    g_test_add_func("/classifier/vote-and-average", test_vote_and_average);
    g_test_add_func("/classifier/inner-folds", test_inner_folds);
    g_test_add_func("/classifier/refusals", test_refusals);
    g_test_add_func("/classifier/cancel", test_cancel_midway);
    return test_run();
}
