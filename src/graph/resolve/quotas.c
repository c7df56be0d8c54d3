#include "graph/resolve/quotas.h"

#include <xxhash.h>

/* A large file may hold more code, as long as that compresses like real code. */
enum { TEXT_FOR_EACH_BYTE = 32 };

#define ROW(NAME, limit, what) {limit, what},
static const struct {
    int64_t limit;
    const char *what;
} table[] = {CLR_QUOTAS(ROW)};

static int64_t limit_of(const struct clr_quotas *quotas, size_t quota)
{
    size_t file = quotas->reader && quota == CLR_QUOTA_TEXT ? clr_reader_size(quotas->reader) : 0;

    return table[quota].limit + TEXT_FOR_EACH_BYTE * (int64_t)file;
}

static guint hash_code(gconstpointer code)
{
    gsize size;
    const void *bytes = g_bytes_get_data((GBytes *)code, &size);

    return (guint)XXH3_64bits(bytes, size);
}

void clr_quotas_init(struct clr_quotas *quotas, const struct clr_reader *reader)
{
    *quotas =
        (struct clr_quotas){.reader = reader,
                            .code = g_hash_table_new_full(hash_code, g_bytes_equal,
                                                          (GDestroyNotify)g_bytes_unref, NULL)};
    for (size_t i = 0; i < CLR_QUOTA_COUNT; i++)
        quotas->left[i] = limit_of(quotas, i);
}

void clr_quotas_clear(struct clr_quotas *quotas)
{
    g_hash_table_unref(quotas->code);
}

static int refuse(const struct clr_quotas *quotas, size_t quota, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is past the limit of %zd %s; record a part of the program with --launches",
                    clr_reader_path(quotas->reader), limit_of(quotas, quota), table[quota].what);
}

int clr_quotas_fail(const struct clr_quotas *quotas, struct clr_error *err)
{
    size_t quota = 0;

    while (quota + 1 < CLR_QUOTA_COUNT && quotas->left[quota] >= 0)
        quota++;
    return refuse(quotas, quota, err);
}

int clr_quotas_admit(struct clr_quotas *quotas, size_t size, struct clr_error *err)
{
    return size > (size_t)limit_of(quotas, CLR_QUOTA_TEXT) ? refuse(quotas, CLR_QUOTA_TEXT, err)
                                                           : 0;
}

GBytes *clr_quotas_share(struct clr_quotas *quotas, GBytes *code)
{
    GBytes *known = quotas->reader ? g_hash_table_lookup(quotas->code, code) : NULL;

    if (known) {
        g_bytes_unref(code);
        return g_bytes_ref(known);
    }
    if (quotas->reader)
        g_hash_table_add(quotas->code, g_bytes_ref(code));
    clr_quota_use(quotas, CLR_QUOTA_TEXT, (int64_t)g_bytes_get_size(code));
    return code;
}
