/* The SVM over the functions that a basis spans. */
#pragma once

#include "src/classify/solver.h"

/* Like margins_solve, but on the kernel values of the inputs, which are scaled rows. */
Scorer *nystrom_solve(Basis *basis, Margins margins, const Fit *fit, Task *task, GError **error);
