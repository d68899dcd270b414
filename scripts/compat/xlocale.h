/*
 * conda-forge's PostgreSQL 18 includes this header, which glibc dropped in 2.26. The folder is
 * searched last, so a system that has the real one uses that.
 */
#include <locale.h>
