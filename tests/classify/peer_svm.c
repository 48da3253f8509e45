#include "tests/classify/peer_svm.h"

#include <libsvm/svm.h>

struct PeerSvm {
    double *means, *deviations;
    struct svm_node *nodes; /* the model points into them */
    struct svm_model *model;
};

static void stay_quiet(const char *text G_GNUC_UNUSED)
{
}

static struct svm_node *make_nodes(const PeerSvm *peer, const Rows *rows)
{
    struct svm_node *nodes = g_new(struct svm_node, rows->count * (rows->columns + 1));
    struct svm_node *node = nodes;
    for (size_t row = 0; row < rows->count; row++) {
        for (int i = 0; i < rows->columns; i++)
            *node++ = (struct svm_node){i + 1, (rows_values(rows, row)[i] - peer->means[i]) /
                                                   peer->deviations[i]};
        *node++ = (struct svm_node){-1, 0};
    }
    return nodes;
}

PeerSvm *peer_svm_train(const Cloud *cloud, Hyper hyper)
{
    const Rows *rows = cloud->rows;
    PeerSvm *peer = g_new(PeerSvm, 1);
    peer->means = g_new(double, rows->columns);
    peer->deviations = g_new(double, rows->columns);
    for (int i = 0; i < rows->columns; i++) {
        double sum = 0, squares = 0;
        for (size_t row = 0; row < rows->count; row++) {
            sum += rows_values(rows, row)[i];
            squares += pow(rows_values(rows, row)[i], 2);
        }
        peer->means[i] = sum / (double)rows->count;
        peer->deviations[i] = sqrt(squares / (double)rows->count - pow(peer->means[i], 2));
    }
    peer->nodes = make_nodes(peer, rows);
    g_autofree struct svm_node **starts = g_new(struct svm_node *, rows->count);
    g_autofree double *labels = g_new(double, rows->count);
    for (size_t row = 0; row < rows->count; row++) {
        starts[row] = peer->nodes + row * (rows->columns + 1);
        labels[row] = g_array_index(cloud->labels, int, row);
    }
    const struct svm_problem problem = {(int)rows->count, labels, starts};
    const struct svm_parameter parameters = {.svm_type = C_SVC,
                                             .kernel_type = RBF,
                                             .gamma = hyper.gamma / rows->columns,
                                             .C = hyper.cost,
                                             .cache_size = 1000,
                                             .eps = 1e-3,
                                             .shrinking = true};
    svm_set_print_string_function(stay_quiet);
    peer->model = svm_train(&problem, &parameters);
    return peer;
}

void peer_svm_free(PeerSvm *peer)
{
    svm_free_and_destroy_model(&peer->model);
    g_free(peer->means);
    g_free(peer->deviations);
    g_free(peer->nodes);
    g_free(peer);
}

double peer_svm_accuracy(const PeerSvm *peer, const Cloud *cloud)
{
    g_autofree struct svm_node *nodes = make_nodes(peer, cloud->rows);
    double right = 0;
    for (size_t row = 0; row < cloud->rows->count; row++)
        right += svm_predict(peer->model, nodes + row * (cloud->rows->columns + 1)) ==
                 g_array_index(cloud->labels, int, row);
    return 100 * right / (double)cloud->rows->count;
}
