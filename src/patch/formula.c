#include "patch/formula.h"

#include "trace/directives.h"

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>

enum { LIBRARY = 1, FUNCTION = 2 }; /* places on Lua's stack */

struct clr_formula {
    lua_State *lua;
    GPtrArray *inputs;
};

/* What OpenCL C has and Lua lacks. */
static const struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} functions[] = {
    {"cbrt", cbrt},     {"cosh", cosh},   {"erf", erf},           {"erfc", erfc},
    {"exp2", exp2},     {"expm1", expm1}, {"fabs", fabs},         {"log10", log10},
    {"log1p", log1p},   {"log2", log2},   {"round", round},       {"sinh", sinh},
    {"tanh", tanh},     {"trunc", trunc}, {"atan2", NULL, atan2}, {"hypot", NULL, hypot},
    {"pow", NULL, pow},
};

static int call_function(lua_State *lua)
{
    const struct function *function = lua_touserdata(lua, lua_upvalueindex(1));
    double x = luaL_checknumber(lua, 1);

    lua_pushnumber(lua, function->of_one ? function->of_one(x)
                                         : function->of_two(x, luaL_checknumber(lua, 2)));
    return 1;
}

static lua_State *open_library(void)
{
    lua_State *lua = luaL_newstate();

    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, false);
    for (size_t i = 0; i < CLR_COUNT(functions); i++) {
        lua_pushlightuserdata(lua, (void *)&functions[i]);
        lua_pushcclosure(lua, call_function, 1);
        lua_setfield(lua, LIBRARY, functions[i].name);
    }
    /* It would give other values each time. */
    lua_pushnil(lua);
    lua_setfield(lua, LIBRARY, "random");
    return lua;
}

void clr_formula_free(struct clr_formula *formula)
{
    if (!formula)
        return;
    lua_close(formula->lua);
    g_ptr_array_unref(formula->inputs);
    g_free(formula);
}

static size_t spelled_length(const char *at, const GPtrArray *spellings)
{
    size_t longest = 0;

    for (guint i = 0; i < spellings->len; i++) {
        const char *spelling = spellings->pdata[i];
        size_t length = strlen(spelling);

        if (strncmp(at, spelling, length) == 0 && !clr_word_length(at + length) &&
            at[length] != '.' && at[length] != '[')
            longest = MAX(longest, length);
    }
    return longest;
}

static size_t matched_length(const char *pattern, const char *at)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;

    if (g_regex_match(regex, at, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return (size_t)end;
}

static int library_type(lua_State *lua, const char *name)
{
    int type = lua_getfield(lua, LIBRARY, name);

    lua_pop(lua, 1);
    return type;
}

static int append_name(struct clr_formula *formula, GString *code, const char *at, size_t length,
                       struct clr_error *err)
{
    static const char *const keywords[] = {"and", "or", "not", "true", "false", NULL};
    g_autofree char *name = g_strndup(at, length);
    const char *bare = g_str_has_prefix(name, "math.") ? name + strlen("math.") : name;
    bool is_called = at[length + strspn(at + length, " ")] == '(';
    guint index = formula->inputs->len;

    if (g_strv_contains(keywords, name) ||
        library_type(formula->lua, bare) == (is_called ? LUA_TFUNCTION : LUA_TNUMBER)) {
        g_string_append_printf(code, " %s ", bare);
        return 0;
    }
    if (is_called)
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no function \"%s\"; expr: has C's, such as sqrt, exp, log, sin, "
                        "pow and floor, and abs, min and max",
                        name);
    if (!g_ptr_array_find_with_equal_func(formula->inputs, name, g_str_equal, &index))
        g_ptr_array_add(formula->inputs, g_steal_pointer(&name));
    g_string_append_printf(code, " input%u ", index);
    return 0;
}

/* Returns the length that it has taken, or 0. */
static size_t append_operator(GString *code, const char *at)
{
    static const char *const spellings[][2] = {{"**", "^"},    {"!=", "~="}, {"&&", " and "},
                                               {"||", " or "}, {"-", "- "},  {"\n", " "}};

    for (size_t i = 0; i < CLR_COUNT(spellings); i++) {
        if (g_str_has_prefix(at, spellings[i][0])) {
            g_string_append(code, spellings[i][1]);
            return strlen(spellings[i][0]);
        }
    }
    g_string_append_c(code, *at);
    return strchr("+*/%^<>=~&|(), \t", *at) != NULL;
}

static int translate(struct clr_formula *formula, GString *code, const char *at,
                     const GPtrArray *spellings, struct clr_error *err)
{
    static const char name[] =
        "((local-size|global-size|define|constant):)?[A-Za-z_]\\w*(\\.\\w+|\\[\\d+\\])*";
    static const char number[] =
        "0[xX][\\da-fA-F.]+([pP][-+]?\\d+)?|(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?";

    for (size_t length; *at; at += length) {
        if ((length = spelled_length(at, spellings)) || (length = matched_length(name, at))) {
            if (append_name(formula, code, at, length, err) < 0)
                return -1;
        } else if ((length = matched_length(number, at))) {
            g_string_append_printf(code, " %.*s ", (int)length, at);
            length += at[length] && strchr("fFuU", at[length]);
        } else if (!(length = append_operator(code, at))) {
            return clr_fail(err, CLR_BAD_INPUT,
                            "expr: takes numbers, names, functions and operators, and no \"%c\"",
                            *at);
        }
    }
    if (formula->inputs->len > CLR_MAX_INPUTS)
        return clr_fail(err, CLR_BAD_INPUT, "an expression can have at most %d names",
                        CLR_MAX_INPUTS);
    return 0;
}

/* Lua's message starts with a place in the translated text. */
static int fail_with_lua(struct clr_formula *formula, const char *what, struct clr_error *err)
{
    const char *message = lua_tostring(formula->lua, -1);
    const char *cause = strstr(message, ": ");

    clr_error_set(err, CLR_BAD_INPUT, "%s: %s", what, cause ? cause + 2 : message);
    lua_pop(formula->lua, 1);
    return -1;
}

static int compile(struct clr_formula *formula, const char *text, const GPtrArray *spellings,
                   struct clr_error *err)
{
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(GString) chunk = g_string_new("local input0");

    if (translate(formula, code, text, spellings, err) < 0)
        return -1;
    for (guint i = 1; i < formula->inputs->len; i++)
        g_string_append_printf(chunk, ", input%u", i);
    g_string_append_printf(chunk, " = ... return %s", code->str);
    if (luaL_loadbufferx(formula->lua, chunk->str, chunk->len, "=expr", "t") != LUA_OK)
        return fail_with_lua(formula, "the expression is malformed", err);
    lua_pushvalue(formula->lua, LIBRARY);
    lua_setupvalue(formula->lua, FUNCTION, 1);
    lua_checkstack(formula->lua, CLR_MAX_INPUTS + 1);
    return 0;
}

struct clr_formula *clr_formula_new(const char *text, const GPtrArray *spellings,
                                    struct clr_error *err)
{
    struct clr_formula *formula = g_new(struct clr_formula, 1);

    *formula = (struct clr_formula){open_library(), g_ptr_array_new_with_free_func(g_free)};
    if (compile(formula, text, spellings, err) < 0)
        g_clear_pointer(&formula, clr_formula_free);
    return formula;
}

const GPtrArray *clr_formula_inputs(const struct clr_formula *formula)
{
    return formula->inputs;
}

int clr_formula_evaluate(struct clr_formula *formula, const struct clr_number *inputs,
                         struct clr_number *result, struct clr_error *err)
{
    lua_State *lua = formula->lua;
    int type;

    lua_pushvalue(lua, FUNCTION);
    for (guint i = 0; i < formula->inputs->len; i++) {
        if (inputs[i].is_real || inputs[i].integer > LUA_MAXINTEGER)
            lua_pushnumber(lua, clr_number_real(inputs[i]));
        else
            lua_pushinteger(lua, (lua_Integer)inputs[i].integer);
    }
    if (lua_pcall(lua, (int)formula->inputs->len, LUA_MULTRET, 0) != LUA_OK)
        return fail_with_lua(formula, "the expression fails", err);
    type = lua_gettop(lua) == FUNCTION + 1 ? lua_type(lua, -1) : LUA_TNONE;
    if (type == LUA_TNUMBER && !lua_isinteger(lua, -1))
        *result = (struct clr_number){.is_real = true, .real = lua_tonumber(lua, -1)};
    else
        *result = (struct clr_number){.integer = type == LUA_TNUMBER ? lua_tointeger(lua, -1)
                                                                     : lua_toboolean(lua, -1)};
    lua_settop(lua, FUNCTION);
    if (type != LUA_TNUMBER && type != LUA_TBOOLEAN)
        return clr_fail(err, CLR_BAD_INPUT, "the expression must give one number");
    return 0;
}
