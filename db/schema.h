/* The workspace's tables, and the way from any older version of them to this one. */
#pragma once

#include "db/sql.h"

enum { SCHEMA_APPLICATION_ID = 0x41746f6d }; /* "Atom" */

int schema_version(void);

/* Runs the steps that the file lacks, within the caller's transaction. */
void schema_upgrade(Sql *sql);
