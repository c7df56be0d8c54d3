#include "report/markup.h"

static const char style[] =
    ":root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 60em; margin: 2em auto; padding: 0 1em }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2em .8em; border-bottom: 1px solid #8885; text-align: left }\n"
    "td, code, h3 { overflow-wrap: anywhere }\n";

void clr_append_markup(GString *page, char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GRegex) controls =
        strstr(valid, "&#x") ? g_regex_new("&#x1?[0-9a-f];", 0, 0, NULL) : NULL;
    g_autofree char *clean =
        controls ? g_regex_replace_literal(controls, valid, -1, 0, "?", 0, NULL) : NULL;

    g_string_append(page, clean ? clean : valid);
    g_free(text);
}

GString *clr_begin_page(const char *title, const char *more_style)
{
    GString *page = g_string_new(NULL);

    clr_markup(page,
               "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width\">\n"
               "<title>%s</title>\n<style>\n%s%s</style>\n<h1>%s</h1>\n",
               title, style, more_style, title);
    return page;
}
