#include "tools/derive/host_patches.h"

int clr_host_patches_init(struct clr_host_patches *host, struct clr_reader *reader,
                          struct clr_texts sets, struct clr_probe_cache *probes,
                          struct clr_error *err)
{
    *host = (struct clr_host_patches){.patches = clr_patches_new((struct clr_patch_tools){
                                          .catalog = &host->catalog, .probes = probes})};
    if (clr_catalog_read(&host->catalog, reader, err) < 0 ||
        clr_patches_set(host->patches, sets, err) < 0)
        return -1;
    clr_reader_rewind(reader);
    clr_patches_skip_idle(host->patches);
    return clr_patches_ready(host->patches, err);
}

void clr_host_patches_clear(struct clr_host_patches *host)
{
    g_clear_pointer(&host->patches, clr_patches_free);
    clr_catalog_clear(&host->catalog);
}

GStrv clr_matching_patches(const char *trace, struct clr_texts sets, struct clr_probe_cache *probes)
{
    g_autoptr(GStrvBuilder) matching = g_strv_builder_new();
    struct clr_host_patches host = {0};
    struct clr_error ignored;
    struct clr_reader *reader = sets.count ? clr_reader_open(trace, &ignored) : NULL;
    bool is_known = reader && clr_host_patches_init(&host, reader, sets, probes, &ignored) == 0;

    for (size_t i = 0; i < sets.count; i++)
        if (!is_known || !clr_patch_is_idle(host.patches, i))
            g_strv_builder_add(matching, sets.items[i]);
    clr_host_patches_clear(&host);
    clr_reader_close(reader);
    return g_strv_builder_end(matching);
}
