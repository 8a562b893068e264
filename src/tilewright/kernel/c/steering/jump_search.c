/* A* over footholds, whose links are found when a search first needs them.
 *
 * What each search learns of the cost to its goal is kept: exactly along the path that it found,
 * and as a lower bound elsewhere (adaptive A*). So the searches of a crowd with one goal soon meet
 * a known path, and together cost little more than one. */
#include "jump_search.h"

#include <string.h>

#include "../motion/queue.h"

enum { MOST_ESTIMATES = 1 << 16 }; /* With more than this and two for each node, all are dropped. */
enum { MOST_NODES = 1 << 21 };     /* On an endless map, more than any one search can need. */
enum { KEPT_TARGETS = 8, NO_NODE = -1 };
enum { AT_GOAL = MOST_LINKS, ONLY_A_BOUND, UNREACHABLE };

typedef struct {
    tw_point at;
    rect seen; /* What its links depend on. */
    jump_link *links;
    uint8_t link_count;
    bool is_linked;
    /* These belong to search number `visit`. */
    bool is_closed;
    uint8_t next, came_by;
    uint32_t visit, parent;
    uint64_t cost, left;
} node;

typedef struct {
    uint32_t node, goal; /* `goal` is an index plus one; 0 in a free slot. */
    uint16_t reach_x, reach_y;
    uint8_t next; /* The link to take, or what else is known. */
    uint64_t left;
} estimate;

typedef struct {
    rect box;
    tw_point foothold, place;
    bool is_found;
} target;

typedef struct {
    node *nodes;
    uint32_t *slots; /* A hash table of nodes by place: each an index plus one. */
    uint32_t *closed;
    estimate *estimates;
    uint32_t node_count, node_room, estimate_count, estimate_room, visit;
    target targets[KEPT_TARGETS];
} store;

static void forget_estimates(store *kept) {
    if (kept->estimate_count) memset(kept->estimates, 0, kept->estimate_room * sizeof(estimate));
    kept->estimate_count = 0;
}

void tw_release_jumps(tw_jump_graph *graph) {
    store *kept = graph->store;
    if (!kept) return;
    for (uint32_t i = 0; i < kept->node_count; i++) free(kept->nodes[i].links);
    free(kept->nodes), free(kept->slots), free(kept->closed), free(kept->estimates), free(kept);
    graph->store = NULL;
}

void tw_forget_jumps(const tw_space *space, tw_jump_graph *graph, tw_span area) {
    store *kept = graph->store;
    if (!kept) return;
    memset(kept->targets, 0, sizeof kept->targets);
    for (node *each = kept->nodes; each < kept->nodes + kept->node_count; each++) {
        if (!each->is_linked || !has_copy_meeting(space, area, each->seen)) continue;
        free(each->links);
        each->links = NULL, each->link_count = 0, each->is_linked = false;
        forget_estimates(kept);
    }
}

static store *store_of(scout *it) {
    if (it->graph->store) return it->graph->store;
    store *kept = it->graph->store = calloc(1, sizeof(store));
    near_of(it)->failed |= !kept;
    return kept;
}

INLINE uint32_t mixed(uint32_t a, uint32_t b) {
    return (uint32_t)(((uint64_t)a << 32 | b) * 0x9E3779B97F4A7C15u >> 32);
}

static uint32_t *slot_of(const store *kept, tw_point at) {
    for (uint32_t hash = mixed((uint32_t)at.x, (uint32_t)at.y * 0x85EBCA6Bu);; hash++) {
        uint32_t *slot = &kept->slots[hash & (2 * kept->node_room - 1)];
        if (!*slot || is_same(kept->nodes[*slot - 1].at, at)) return slot;
    }
}

static bool grow_nodes(store *kept) {
    const uint32_t room = kept->node_room ? 2 * kept->node_room : 256;
    node *nodes = realloc(kept->nodes, (size_t)room * sizeof *nodes);
    if (nodes) kept->nodes = nodes;
    uint32_t *closed = realloc(kept->closed, (size_t)room * sizeof *closed);
    if (closed) kept->closed = closed;
    uint32_t *slots = nodes && closed ? calloc(2 * (size_t)room, sizeof *slots) : NULL;
    if (!slots) return false;
    free(kept->slots);
    kept->slots = slots, kept->node_room = room;
    for (uint32_t i = 0; i < kept->node_count; i++) *slot_of(kept, nodes[i].at) = i + 1;
    return true;
}

/* It may move the nodes. NO_NODE if memory ran out. */
static int64_t node_for(scout *it, store *kept, tw_point at) {
    const tw_space *space = near_of(it)->space;
    at = space->is_slanted ? minus(at, laps_in(space, at.x, at.y))
                           : (tw_point){(int32_t)wrapped(at.x, space->period.x),
                                        (int32_t)wrapped(at.y, space->period.y)};
    if (kept->node_count == kept->node_room && !grow_nodes(kept))
        return near_of(it)->failed = true, NO_NODE;
    uint32_t *slot = slot_of(kept, at);
    if (!*slot) kept->nodes[kept->node_count] = (node){.at = at}, *slot = ++kept->node_count;
    return *slot - 1;
}

static bool link_node(scout *it, store *kept, uint32_t index) {
    if (kept->nodes[index].is_linked) return true;
    const tw_point at = kept->nodes[index].at;
    jump_link found[MOST_LINKS];
    const uint32_t count = find_links(it, at, found);
    for (uint32_t i = 0; i < count && !has_failed(it); i++)
        found[i].to = (uint32_t)node_for(it, kept, plus(at, found[i].by));
    jump_link *links = has_failed(it) ? NULL : malloc((count + !count) * sizeof *links);
    if (!links) return near_of(it)->failed = true, false;
    node *own = &kept->nodes[index];
    own->links = memcpy(links, found, count * sizeof *links);
    own->link_count = (uint8_t)count, own->seen = it->seen, own->is_linked = true;
    return true;
}

/* Its slot, or else the free one where it would go. */
static estimate *find_estimate(const store *kept, estimate key) {
    for (uint32_t hash = mixed(key.goal, key.node * 0x85EBCA6Bu);; hash++) {
        estimate *slot = &kept->estimates[hash & (kept->estimate_room - 1)];
        if (!slot->goal || (slot->node == key.node && slot->goal == key.goal &&
                            slot->reach_x == key.reach_x && slot->reach_y == key.reach_y))
            return slot;
    }
}

static bool make_room_for_estimates(store *kept, uint32_t more) {
    const uint32_t old_room = kept->estimate_room;
    uint32_t room = old_room ? old_room : 1024;
    while (room < 2 * (kept->estimate_count + more)) room *= 2;
    if (room == old_room) return true;
    estimate *old = kept->estimates, *fresh = calloc(room, sizeof *fresh);
    if (!fresh) return false;
    kept->estimates = fresh, kept->estimate_room = room;
    for (uint32_t i = 0; i < old_room; i++)
        if (old[i].goal) *find_estimate(kept, old[i]) = old[i];
    free(old);
    return true;
}

static void keep_estimate(store *kept, estimate key, uint32_t index, uint8_t next, uint64_t left) {
    key.node = index, key.next = next, key.left = left;
    estimate *slot = find_estimate(kept, key);
    kept->estimate_count += !slot->goal;
    *slot = key;
}

/* Bring a node into this search, with what is known of the way on from it. */
static node *visit(scout *it, store *kept, estimate key, uint32_t index) {
    node *each = &kept->nodes[index];
    if (each->visit == kept->visit) return each;
    each->visit = kept->visit, each->cost = UINT64_MAX, each->is_closed = false;
    key.node = index;
    const estimate *known = find_estimate(kept, key);
    if (known->goal) return each->next = known->next, each->left = known->left, each;
    const tw_point by = displacement(near_of(it)->space, each->at, kept->nodes[key.goal - 1].at);
    const tw_point pitch = it->graph->pitch;
    const bool is_outside =
        key.reach_x && (abs(by.x) / pitch.x > key.reach_x || abs(by.y) / pitch.y > key.reach_y);
    each->next = index == key.goal - 1 ? AT_GOAL : is_outside ? UNREACHABLE : ONLY_A_BOUND;
    each->left = least_cost(by.x, by.y);
    return each;
}

/* Search until a node whose way on is known, and return that. `closed` gets the nodes passed. */
static int64_t search(scout *it, store *kept, estimate key, uint32_t *closed_count) {
    queue waiting = {0};
    int64_t end = NO_NODE;
    kept->visit++;
    node *start = visit(it, kept, key, key.node);
    start->cost = 0;
    if (start->next != UNREACHABLE) push(&waiting, (entry){start->left, key.node});
    for (entry item; pop(&waiting, &item);) {
        const uint32_t index = (uint32_t)item.value;
        if (kept->nodes[index].is_closed) continue;
        if (kept->nodes[index].next <= AT_GOAL) {
            end = index;
            break;
        }
        if (!link_node(it, kept, index)) break;
        node *here = &kept->nodes[index];
        here->is_closed = true, kept->closed[(*closed_count)++] = index;
        for (uint8_t i = 0; i < here->link_count; i++) {
            const jump_link *each = &here->links[i];
            node *there = visit(it, kept, key, each->to);
            if (there->next == UNREACHABLE || here->cost + each->cost >= there->cost) continue;
            there->cost = here->cost + each->cost, there->parent = index, there->came_by = i;
            push(&waiting, (entry){there->cost + there->left, each->to});
        }
    }
    near_of(it)->failed |= waiting.failed;
    release(&waiting);
    return end;
}

static void learn(store *kept, estimate key, int64_t end, uint32_t closed_count) {
    const node *nodes = kept->nodes;
    if (end == NO_NODE) {
        keep_estimate(kept, key, key.node, UNREACHABLE, 0);
        for (uint32_t i = 0; i < closed_count; i++)
            keep_estimate(kept, key, kept->closed[i], UNREACHABLE, 0);
        return;
    }
    const uint64_t total = nodes[end].cost + nodes[end].left;
    for (const uint32_t *each = kept->closed; each < kept->closed + closed_count; each++)
        keep_estimate(kept, key, *each, ONLY_A_BOUND, total - nodes[*each].cost);
    for (const node *each = &nodes[end]; each != &nodes[key.node]; each = &nodes[each->parent])
        keep_estimate(kept, key, each->parent, each->came_by, total - nodes[each->parent].cost);
}

way way_from(scout *it, tw_point from, tw_point goal, tw_point reach) {
    store *kept = it->graph->store;
    if (kept && (kept->visit == UINT32_MAX || (it->graph->margin && kept->node_count > MOST_NODES)))
        tw_release_jumps(it->graph);
    if (has_failed(it) || !(kept = store_of(it))) return (way){0};
    if (kept->estimate_count > MOST_ESTIMATES + 2 * kept->node_count) forget_estimates(kept);
    const int64_t first = node_for(it, kept, from), last = node_for(it, kept, goal);
    if (has_failed(it) || !make_room_for_estimates(kept, 1))
        return near_of(it)->failed = true, (way){0};
    if (first == last) return (way){.exists = true};

    const estimate key = {
        (uint32_t)first, (uint32_t)last + 1, (uint16_t)reach.x, (uint16_t)reach.y, 0, 0};
    const estimate *known = find_estimate(kept, key);
    if (!known->goal || known->next == ONLY_A_BOUND) {
        uint32_t closed_count = 0;
        meet_bodies(it, false);
        const int64_t end = search(it, kept, key, &closed_count);
        if (has_failed(it) || !make_room_for_estimates(kept, closed_count + 1))
            return near_of(it)->failed = true, (way){0};
        learn(kept, key, end, closed_count);
        known = find_estimate(kept, key);
    }
    if (known->next == UNREACHABLE) return (way){0};
    return (way){true, known->left / COST_OF_PIXEL, &kept->nodes[first].links[known->next]};
}

bool locate_target(scout *it, uint32_t index, tw_point *foothold, tw_point *place) {
    store *kept = store_of(it);
    if (!kept) return false;
    const tw_body *body = &near_of(it)->space->bodies[index];
    const rect box = box_of(body);
    target *known = &kept->targets[index % KEPT_TARGETS];
    if (memcmp(&known->box, &box, sizeof box)) {
        target found = {.box = box};
        meet_bodies(it, false);
        found.is_found = place_under(it, body, &found.place);
        if (found.is_found) found.foothold = foothold_before(it, &found.place);
        if (has_failed(it)) return false;
        *known = found;
    }
    *foothold = known->foothold, *place = known->place;
    return known->is_found;
}
