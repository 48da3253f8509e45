/* A result's decisions, for results.c. */
#pragma once

#include "db/sql.h"
#include "src/experiment/result.h"

/* Within the caller's transaction. */
void decisions_save(Sql *sql, int64_t id, const Result *result);
