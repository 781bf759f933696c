/* Turns tokens into contours and branches. Each grammar rule stands above its function. */
#include <stdlib.h>
#include <string.h>

#include "engine/morphology/asc/lexer.h"
#include "engine/morphology/asc/tracing.h"
#include "support/text.h"

/* A kilometre: beyond any cell, and far from overflow in single precision. */
#define LARGEST_NUMBER_UM 1e9

/* For each of forks, sets and other blocks. Some converters open a fork at every point. */
enum { DEEPEST_NESTING = 250000 };

/* An open tree, or an open fork in one. */
typedef struct open_fork {
    int32_t parent, line;
} open_fork;

typedef struct parser {
    ax_asc_token token, next;
    ax_asc_tracing *tracing;
    axil_error **err;
    open_fork *forks;
    int64_t n_forks, fork_capacity;
    ax_asc_region region; /* Of the tree being read. */
    int32_t branch;       /* The one being read; -1 until it has a point. */
    bool branch_ended;
} parser;

static void advance(parser *p)
{
    p->token = p->next;
    p->next = ax_asc_token_after(p->next);
}

static bool opens(const parser *p, ax_asc_token_kind first)
{
    return p->token.kind == AX_ASC_OPEN && p->next.kind == first;
}

static bool opens_marker(const parser *p)
{
    return opens(p, AX_ASC_WORD) && ax_asc_token_after(p->next).kind == AX_ASC_OPEN;
}

static bool opens_set(const parser *p)
{
    return opens(p, AX_ASC_WORD) && ax_asc_token_is_any_case(p->next, "Set");
}

static axil_status unexpected(const parser *p, const char *expected)
{
    const char *path = p->tracing->path;
    ax_asc_token token = p->token;
    if (token.kind == AX_ASC_END)
        return ax_fail(p->err, AXIL_E_INPUT, "%s:%d: the file ends; expected %s", path, token.line,
                       expected);
    if (token.kind == AX_ASC_UNCLOSED_STRING)
        expected = "a closing quote on the same line";
    return ax_fail(p->err, AXIL_E_INPUT, "%s:%d: found '%.*s'; expected %s", path, token.line,
                   AX_MIN(token.length, 40), token.text, expected);
}

static axil_status unclosed(const parser *p, const char *what, int32_t line)
{
    return ax_fail(p->err, AXIL_E_INPUT,
                   "%s:%d: the %s that opens here is not closed when the file ends",
                   p->tracing->path, line, what);
}

static axil_status check_depth(const parser *p, const char *what, int64_t depth)
{
    if (depth <= DEEPEST_NESTING)
        return AXIL_OK;
    return ax_fail(p->err, AXIL_E_INPUT, "%s:%d: %s are nested more than %d deep here",
                   p->tracing->path, p->token.line, what, DEEPEST_NESTING);
}

/* block = "(" { block | number | word | string } ")" */
static axil_status skip_block(parser *p)
{
    int32_t line = p->token.line, depth = 0;
    do {
        if (p->token.kind == AX_ASC_END)
            return unclosed(p, "bracket", line);
        if (p->token.kind == AX_ASC_UNCLOSED_STRING || p->token.kind == AX_ASC_BAR)
            return unexpected(p, "')' to close a property, marker or contour");
        depth += (p->token.kind == AX_ASC_OPEN) - (p->token.kind == AX_ASC_CLOSE);
        AX_TRY(check_depth(p, "brackets", depth));
        advance(p);
    } while (depth > 0);
    return AXIL_OK;
}

/* spine = "<" { block } ">" */
static axil_status skip_spine(parser *p)
{
    advance(p);
    while (p->token.kind == AX_ASC_OPEN)
        AX_TRY(skip_block(p));
    if (p->token.kind != AX_ASC_SPINE_CLOSE)
        return unexpected(p, "'>' to close a spine");
    advance(p);
    return AXIL_OK;
}

/* point = "(" x y [z [diameter [tag] [block]]] ")", where the block holds Bezier controls */
static axil_status read_point(parser *p, ax_asc_point *point)
{
    double values[4] = {0};
    int n = 0;
    for (advance(p); n < 4 && p->token.kind == AX_ASC_NUMBER; advance(p), n++) {
        if (!ax_parse_number(p->token.text, p->token.text + p->token.length, true, &values[n]) ||
            fabs(values[n]) > LARGEST_NUMBER_UM)
            return unexpected(p, "a number between -1e9 and 1e9");
    }
    if (n == 4 && p->token.kind == AX_ASC_WORD)
        advance(p);
    if (n == 4 && opens(p, AX_ASC_NUMBER))
        AX_TRY(skip_block(p));
    if (n < 2 || p->token.kind != AX_ASC_CLOSE)
        return unexpected(p, n < 4 ? "a number, as in (x y z diameter)"
                                   : "')' after a point's x, y, z and diameter");
    advance(p);
    *point = (ax_asc_point){{values[0], values[1], values[2]}, values[3]};
    return AXIL_OK;
}

static axil_status store_point(parser *p, ax_asc_point point)
{
    ax_asc_tracing *tracing = p->tracing;
    if (!AX_RESERVE(tracing->points, tracing->point_capacity, tracing->n_points + 1))
        return ax_out_of_memory(p->err);
    tracing->points[tracing->n_points++] = point;
    return AXIL_OK;
}

static axil_status store_run(parser *p, ax_asc_runs *runs, ax_asc_run run)
{
    if (!AX_RESERVE(runs->items, runs->capacity, runs->count + 1))
        return ax_out_of_memory(p->err);
    runs->items[runs->count++] = run;
    return AXIL_OK;
}

static bool names_soma(ax_asc_token name, bool (*matches)(ax_asc_token, const char *))
{
    return matches(name, "\"CellBody\"") || matches(name, "\"Cell Body\"") ||
           matches(name, "\"Soma\"");
}

/* contour = "(" string { point | block } ")". Only its name makes it a soma. */
static axil_status read_contour(parser *p)
{
    ax_asc_run run = {AX_ASC_SOMA, p->token.line, -1, p->tracing->n_points, 0};
    bool is_soma = names_soma(p->next, ax_asc_token_is);
    bool meant_as_soma = names_soma(p->next, ax_asc_token_is_any_case);
    advance(p);
    advance(p);
    while (p->token.kind == AX_ASC_OPEN) {
        meant_as_soma |= ax_asc_token_is_any_case(p->next, "CellBody");
        if (is_soma && opens(p, AX_ASC_NUMBER)) {
            ax_asc_point point;
            AX_TRY(read_point(p, &point));
            AX_TRY(store_point(p, point));
            run.n_points++;
        } else if (opens(p, AX_ASC_OPEN) || opens(p, AX_ASC_STRING)) {
            break;
        } else {
            AX_TRY(skip_block(p));
        }
    }
    if (p->token.kind == AX_ASC_END)
        return unclosed(p, "contour", run.line);
    if (p->token.kind != AX_ASC_CLOSE)
        return unexpected(p, "a point, a property or ')' to close the contour");
    advance(p);
    if (run.n_points >= 3)
        return store_run(p, &p->tracing->contours, run);
    if (meant_as_soma)
        ax_asc_note(p->tracing, is_soma ? AX_ASC_SHORT_CONTOUR : AX_ASC_MISNAMED_CONTOUR, run.line);
    return AXIL_OK;
}

/* A child that starts elsewhere than its parent ends is extended back, at its own diameter. */
static axil_status start_branch(parser *p, const ax_asc_point *first, int32_t line)
{
    ax_asc_tracing *tracing = p->tracing;
    ax_asc_run run = {p->region, line, p->forks[p->n_forks - 1].parent, tracing->n_points, 0};
    if (run.parent >= 0) {
        const ax_asc_run *parent = &tracing->branches.items[run.parent];
        ax_asc_point joint = tracing->points[parent->first_point + parent->n_points - 1];
        joint.diameter_um = first->diameter_um;
        if (!ax_asc_same_place(&joint, first)) {
            AX_TRY(store_point(p, joint));
            run.n_points++;
        }
    }
    p->branch = tracing->branches.count;
    return store_run(p, &tracing->branches, run);
}

static axil_status extend_branch(parser *p, ax_asc_point point, int32_t line)
{
    if (point.diameter_um <= 0)
        ax_asc_note(p->tracing,
                    point.diameter_um < 0 ? AX_ASC_NEGATIVE_DIAMETER : AX_ASC_ZERO_DIAMETER, line);
    if (p->branch < 0)
        AX_TRY(start_branch(p, &point, line));
    p->tracing->branches.items[p->branch].n_points++;
    return store_point(p, point);
}

static axil_status read_branch_point(parser *p)
{
    int32_t line = p->token.line;
    ax_asc_point point;
    AX_TRY(read_point(p, &point));
    return extend_branch(p, point, line);
}

/* marker = "(" word { point | block } ")" */
static axil_status read_marker_into_branch(parser *p)
{
    ax_asc_note(p->tracing, AX_ASC_MARKER_IN_BRANCH, p->token.line);
    advance(p);
    advance(p);
    while (p->token.kind == AX_ASC_OPEN)
        AX_TRY(opens(p, AX_ASC_NUMBER) ? read_branch_point(p) : skip_block(p));
    if (p->token.kind != AX_ASC_CLOSE)
        return unexpected(p, "a point or ')' to close the marker");
    advance(p);
    return AXIL_OK;
}

/* Passes the "(" or "|" in front of a child. */
static axil_status enter_child(parser *p)
{
    advance(p);
    p->branch = -1;
    p->branch_ended = false;
    return opens_marker(p) ? read_marker_into_branch(p) : AXIL_OK;
}

static axil_status push_fork(parser *p, int32_t parent, int32_t line)
{
    AX_TRY(check_depth(p, "forks", p->n_forks));
    if (!AX_RESERVE(p->forks, p->fork_capacity, p->n_forks + 1))
        return ax_out_of_memory(p->err);
    p->forks[p->n_forks++] = (open_fork){parent, line};
    return AXIL_OK;
}

static void end_branch(parser *p)
{
    if (p->branch < 0 && !p->branch_ended)
        ax_asc_note(p->tracing, AX_ASC_EMPTY_BRANCH, p->token.line);
    p->branch_ended = true;
}

static axil_status read_bracket_in_branch(parser *p)
{
    if (opens(p, AX_ASC_WORD))
        return skip_block(p);
    if (p->branch_ended)
        return unexpected(p, "'|' or ')', because the branch has ended");
    if (opens(p, AX_ASC_NUMBER))
        return read_branch_point(p);
    int32_t parent = p->branch >= 0 ? p->branch : p->forks[p->n_forks - 1].parent;
    AX_TRY(push_fork(p, parent, p->token.line));
    return enter_child(p);
}

/* branch = { point | spine | block } [ word | "(" branch { "|" branch } ")" ]
 *
 * Reads one item. The forks are a stack of our own, because files may nest deeply. */
static axil_status read_branch_item(parser *p)
{
    switch (p->token.kind) {
    case AX_ASC_OPEN:
        return read_bracket_in_branch(p);
    case AX_ASC_SPINE_OPEN:
        return skip_spine(p);
    case AX_ASC_BAR:
        if (p->n_forks == 1)
            return unexpected(p, "')', because no fork is open");
        end_branch(p);
        return enter_child(p);
    case AX_ASC_CLOSE:
    case AX_ASC_WORD: /* An ending, such as Normal or Incomplete. */
        end_branch(p);
        p->n_forks -= p->token.kind == AX_ASC_CLOSE;
        advance(p);
        return AXIL_OK;
    case AX_ASC_END:
        return unclosed(p, p->n_forks == 1 ? "tree" : "fork", p->forks[p->n_forks - 1].line);
    default:
        return unexpected(p, "a point in brackets, a fork, '|' or ')'");
    }
}

static ax_asc_region region_named(ax_asc_token property)
{
    if (ax_asc_token_is(property, "Axon"))
        return AX_ASC_AXON;
    if (ax_asc_token_is(property, "Dendrite"))
        return AX_ASC_DENDRITE;
    return ax_asc_token_is(property, "Apical") ? AX_ASC_APICAL : AX_ASC_UNTYPED;
}

/* tree = "(" { block } branch ")"
 * text = "(" { block } point string ")" */
static axil_status read_tree_or_text(parser *p)
{
    int32_t line = p->token.line;
    p->region = AX_ASC_UNTYPED;
    p->branch = -1;
    p->branch_ended = false;
    advance(p);
    while (opens(p, AX_ASC_WORD)) {
        if (!opens_set(p) && !opens_marker(p))
            p->region = region_named(p->next);
        AX_TRY(skip_block(p));
    }
    AX_TRY(push_fork(p, -1, line));
    if (opens(p, AX_ASC_NUMBER)) {
        int32_t point_line = p->token.line;
        ax_asc_point point;
        AX_TRY(read_point(p, &point));
        if (p->token.kind == AX_ASC_STRING && p->next.kind == AX_ASC_CLOSE) {
            p->n_forks = 0;
            advance(p);
            advance(p);
            return AXIL_OK;
        }
        AX_TRY(extend_branch(p, point, point_line));
    }
    if (p->region == AX_ASC_UNTYPED)
        ax_asc_note(p->tracing, AX_ASC_UNTYPED_TREE, line);
    while (p->n_forks > 0)
        AX_TRY(read_branch_item(p));
    return AXIL_OK;
}

/* object = contour | tree | text | block */
static axil_status read_object(parser *p)
{
    if (opens(p, AX_ASC_STRING))
        return read_contour(p);
    if (opens(p, AX_ASC_OPEN))
        return read_tree_or_text(p);
    if (opens(p, AX_ASC_WORD))
        return skip_block(p);
    advance(p);
    return unexpected(p, "a contour's name, a tree's properties or a keyword after '('");
}

/* file = { object | set }
 * set  = "(" "Set" string { object | set } ")" */
static axil_status read_file(parser *p)
{
    int32_t n_open_sets = 0, set_line = 0;
    for (;;) {
        if (opens_set(p) && ax_asc_token_after(p->next).kind == AX_ASC_STRING) {
            set_line = n_open_sets++ == 0 ? p->token.line : set_line;
            AX_TRY(check_depth(p, "sets", n_open_sets));
            for (int i = 0; i < 3; i++)
                advance(p);
        } else if (p->token.kind == AX_ASC_OPEN) {
            AX_TRY(read_object(p));
        } else if (p->token.kind == AX_ASC_CLOSE && n_open_sets > 0) {
            n_open_sets--;
            advance(p);
        } else {
            break;
        }
    }
    if (p->token.kind == AX_ASC_END)
        return n_open_sets > 0 ? unclosed(p, "set", set_line) : AXIL_OK;
    /* NEURON stops reading here. That is harmless only if nothing more is drawn. */
    if (p->tracing->n_points == 0 || strchr(p->token.text, '('))
        return unexpected(p, "'(' to open a Neurolucida block, or ';' to start a comment");
    ax_asc_note(p->tracing, AX_ASC_TRAILING_TEXT, p->token.line);
    return AXIL_OK;
}

axil_status ax_asc_parse(const char *text, ax_asc_tracing *tracing, axil_error **err)
{
    parser p = {.next = ax_asc_first_token(text), .tracing = tracing, .err = err};
    advance(&p);
    axil_status status = read_file(&p);
    free(p.forks);
    return status;
}
