/* Collision, movement, rays and path search.
 *
 * Every shape is a pixel mask, stored as rectangles ("spans") that carry flags. Positions are
 * world pixels; right and bottom edges are exclusive. */
#pragma once
#include "../export.h"

enum {
    TW_SOLID = 0x1, /* On the lower plane, and on the upper one where there is no deck. */
    TW_SOLID_UPPER = 0x2,
    TW_WATER = 0x4,
    TW_ONE_WAY = 0x8, /* Marks only the top surface. */
    TW_LADDER = 0x10,
    TW_SLANTED = 0x20, /* Part of a shape that bodies slide along or walk up. */
    TW_UPPER_GROUND = 0x40,
    TW_DECK_X = 0x80,
    TW_DECK_Y = 0x100,
    TW_STAIRS = 0x200,
    TW_PASSABLE = 0x400, /* Cancels TW_SOLID and TW_WATER. */
    TW_TRIGGER = 0x800,
    TW_EDGE_SIDE = 0x1000,
    TW_EDGE_TOP = 0x2000,
    TW_EDGE_BOTTOM = 0x4000,
    TW_UNLOADED = 0x8000,    /* A room that must be loaded before anything near it is decided. */
    TW_FIRM = 0x10000,       /* One-way, but not to be dropped through. */
    TW_COSTLY = 0x20000,     /* It has a `cost`. */
    TW_LOWER_BODY = 0x40000, /* A solid body, which TW_PASSABLE does not cancel. */
    TW_UPPER_BODY = 0x80000,
    TW_SEE_THROUGH = 0x100000, /* A wall that does not stop sight. */
    TW_OBSCURES = 0x200000,    /* Stops sight as TW_SOLID does, though it is no wall. */
    TW_OBSCURES_UPPER = 0x400000
};

typedef struct {
    int32_t x, y;
} tw_point;

typedef struct {
    int32_t left, top, right, bottom;
    uint32_t flags;
    float cost; /* Of a path step. */
} tw_span;

/* A run of spans. In a layer's hash table, those of the cell `value`; value 0 is a free slot. */
typedef struct {
    uint32_t value, first, count;
} tw_mask;

/* Cell (2a + p, 2b + q) is at start[p + 2q] + a * across + b * down, on every kind of grid. */
typedef struct {
    tw_point start[4], across, down;
} tw_lattice;

/* In a layer's hash table, a square of its cells. A slot with no `cells` is free. */
typedef struct {
    void *cells;
    int32_t column, row;
} tw_chunk;

typedef struct {
    const tw_chunk *slots;
    uint32_t slot_count; /* A power of two, and at least one slot is free. */
    int32_t side;
    uint8_t is_endless; /* A missing chunk is not empty, but must be asked for. */
} tw_chunks;

typedef struct {
    const uint32_t *cells; /* Null if every cell in range is empty. */
    int32_t width, height;
    const tw_chunks *chunks; /* If not null, these hold the cells, and none is out of range. */
    tw_lattice anchors;
    tw_span reach; /* The box round every mask, from its anchor. */
    const tw_mask *masks;
    uint32_t mask_slots; /* A power of two. */
    tw_mask outside;     /* For cells out of range. */
} tw_layer;

/* A point of a route. The pause there is given as the pixels that could be gone in that time. */
typedef struct {
    tw_point at;
    double wait;
} tw_corner;

enum { TW_ONCE, TW_LOOP, TW_BACK };

typedef struct {
    const tw_corner *corners;
    double lap;            /* The pixels from a corner round to the same again, counting waits. */
    uint32_t count, index; /* `index` is the corner being gone to, in the present direction. */
    uint8_t repeat, is_reversed;
    uint8_t has_turned; /* Set whenever `index` changes. */
} tw_route;

/* How a body is drawn. */
typedef struct {
    uint32_t appearance; /* Its index in the culler's `appearances`; 0 if it is not drawn. */
    uint32_t serial, jump_count;      /* If either changes, it is not drawn on the way. */
    uint32_t carrier, carrier_serial; /* The platform that it last rode. The index is plus one. */
    uint8_t is_steered;
    const uint8_t *is_climbing; /* In its controller. Null unless it has a platformer's poses. */
    double offset_x, offset_y;  /* From the box's bottom centre to the picture's. */
    double lag_x, lag_y;        /* More of that, while the picture glides after the box. */
    double sort_offset;         /* From the picture's bottom to the line that it is sorted by. */
} tw_look;

/* What steers a body. See ../steering/api.h. */
typedef struct {
    void *controller; /* Null unless the kernel can step it. */
    void *follower;   /* Null unless it is on a jump path. */
    uint8_t has_route;
    uint8_t is_fixture; /* Jump paths take it to be part of the map. */
} tw_steering;

/* What tells whether an edit concerns a path. A vector's length in steps is the greatest of its
 * products with `gauges`, without their signs. */
typedef struct {
    int64_t edits_seen;
    double cost, span_x, span_y; /* From the cell where it began to its goal. */
    double gauges[4][2];
} tw_plan;

/* A moving body, or a placed shape. */
typedef struct {
    int32_t x, y, width, height;
    uint32_t flags;          /* What it is to others. */
    tw_mask mask;            /* From (x, y). With no spans, its whole box has `flags`. */
    uint32_t collision_mask; /* The flags that block it. */
    uint8_t used, is_body, upper, is_sensor;
    uint8_t slide, ease; /* How far it looks sideways for a way past a slant; past a corner. */
    uint8_t climb;       /* If not 0 it has weight, and walks slopes of this rise a pixel. */
    int8_t face_x, face_y;
    uint8_t flush_x, flush_y; /* Its fraction of a pixel on that axis points into a wall. */
    uint8_t has_fallen;       /* It was below the bounds when `tw_find_fallen` last looked. */
    uint8_t is_raft;          /* It is a one-way platform that is seen from above. */
    double rest_x, rest_y;    /* Fractions of a pixel, not yet moved. */
    double moved_at;
    double speed, leftover; /* Towards `goal`, in pixels a millisecond; distance left over. */
    tw_point origin, goal;  /* The ends of the line that it keeps to, while it is on it. */
    tw_point swept_from;    /* Where it was when triggers were last swept. */
    double held_ms;         /* How long it has been kept from going on. */
    const tw_plan *plan;    /* Null unless its route is a path. */
    int32_t bucket, next, previous; /* The kernel's own. Each is an index plus one. */
    uint64_t groups, passes; /* Two bodies go through each other if either passes the other. */
    tw_route route;
    tw_look look;
    tw_steering steering;
} tw_body;

enum { TW_BUMPED, TW_PASSED, TW_INSIDE, TW_ARRIVED, TW_HELD };
enum { TW_FROM_EDGE = -1, TW_FROM_BODY = -2, TW_FROM_BRINK = -3 };

/* `source` is a layer's index, with its cell; TW_FROM_BODY, with its index in x; TW_FROM_EDGE for
 * the edge of the map; or TW_FROM_BRINK for that of a plane. */
typedef struct {
    int32_t body, what, source, x, y, normal_x, normal_y;
    uint32_t flags;
} tw_report;

typedef struct {
    const tw_span *spans;
    const tw_layer *layers;
    tw_body *bodies;
    int32_t *buckets; /* A hash table of bodies by place and size. */
    uint32_t span_count, layer_count, body_count, bucket_count;
    uint32_t sizes[2]; /* The size classes in use: by bodies without flags, and with. */
    tw_span bounds;
    tw_point period;     /* Everything repeats after this far on each axis; 0 where it does not. */
    tw_point laps[2];    /* From one copy to the next, across and down. */
    uint8_t is_slanted;  /* If so, `period` is along the laps, and `unslant` takes pixels there. */
    uint8_t is_top_down; /* It is sure that no game gives the bodies here a gravity of its own. */
    double unslant[2][2];
    const double *clock; /* Milliseconds, for `moved_at`. */
    /* Set to an unloaded room's body index plus one; for a chunk, to -1 less its layer's index. */
    int32_t wanted;
    tw_point wanted_chunk;
    tw_report *reports;
    uint32_t report_count, report_room;
    void *scratch;
} tw_space;

/* A call that returns this has changed nothing: load `wanted` and call again. If that is 0, memory
 * ran out. */
enum { TW_AGAIN = -1 };

TW_API void tw_release(tw_space *space);

/* Call after changing a body's box, `flags` or `used`, or the space's `period`. */
TW_API void tw_update_spatial_hash(tw_space *space, uint32_t index);

/* These return the number of reports. A move that is not finite returns TW_AGAIN. */
TW_API int32_t tw_move(tw_space *space, uint32_t index, double dx, double dy);
/* Everything in a box that has any of `flags`; with no flags, every moving body. */
TW_API int32_t tw_find(tw_space *space, int32_t x, int32_t y, int32_t width, int32_t height,
                       uint32_t flags);

/* Every span in a box, with its edges in x, y, normal_x and normal_y. */
TW_API int32_t tw_list_spans(tw_space *space, int32_t x, int32_t y, int32_t width, int32_t height);

/* These return how far they got. Reports add up until `report_count` is reset, and only triggers
 * are reported. `blocked` gets a pair for each move: the direction stopped on each axis, or 0. */
TW_API uint32_t tw_move_many(tw_space *space, const int32_t *indices, const double *deltas,
                             int8_t *blocked, uint32_t first, uint32_t count);
/* Moves those of the bodies that have a speed; a negative `leftover` is waited out first. Each that
 * is a sensor is told what it is inside, and TW_ARRIVED is reported at the end of a route. A body
 * stops at a corner, and if it has distance left it joins `onward`: a count, then the indices. */
TW_API uint32_t tw_follow_routes(tw_space *space, const uint32_t *indices, double ms,
                                 uint32_t *onward, uint32_t first, uint32_t count);

/* Report to each sensor the moving triggers that have gone through it or run into it since the last
 * call, but for those that it overlaps now. Returns the number of reports. */
TW_API int32_t tw_sweep_triggers(tw_space *space);

/* Report the steered bodies that have dropped below the bounds since the last call. */
TW_API int32_t tw_find_fallen(tw_space *space);

/* Whether a body would be inside an obstacle at (x, y). */
TW_API int32_t tw_collides(tw_space *space, uint32_t index, int32_t x, int32_t y, uint8_t upper);
/* Whether it could make a move without being stopped or turned. */
TW_API int32_t tw_can_move(tw_space *space, uint32_t index, int32_t dx, int32_t dy);

/* For each end, the share of the way that the ray gets, and a report on what it hit, whose `what`
 * is TW_ARRIVED for nothing. */
TW_API int32_t tw_cast(tw_space *space, double x, double y, const double *ends, double *shares,
                       uint32_t count, uint32_t collision_mask, uint8_t upper);

/* Where a body's top left was drawn at the end of an update: in whole pixels, and exactly. */
typedef struct {
    double whole[2], exact[2];
    uint32_t serial, jump_count;
} tw_position;

/* A share of the way between two updates, each with `count` positions by body. */
typedef struct {
    const tw_position *before, *after;
    double alpha;
    uint32_t count;
    uint8_t is_smooth; /* Fractions of a pixel show. */
} tw_moment;

TW_API int32_t tw_record_positions(tw_space *space, tw_position *positions, uint32_t count);
/* Write the x and y from a body's box to where that is drawn. */
TW_API int32_t tw_offset_of(tw_space *space, uint32_t index, const tw_moment *moment,
                            double *found);

/* A pose is 9 times one of these, plus the facing as a place in a square of 3 by 3. */
enum { TW_IDLE, TW_WALKING, TW_JUMPING, TW_CLIMBING, TW_SWIMMING, TW_POSES = 45 };
enum { TW_STILL_WALKING_MS = 120 }; /* A slow walker does not gain a pixel in every frame. */

/* What some bodies look like. */
typedef struct {
    tw_point size;               /* The most that any of its pictures has. */
    uint32_t variants[TW_POSES]; /* The kernel's own; all 0 between calls. */
    uint8_t has_poses;
} tw_appearance;

/* Bodies of one appearance in one pose all show the same picture. */
typedef struct {
    uint32_t appearance, pose;
} tw_variant;

/* A body that may be in sight, and the pixels from its box to where that is drawn. */
typedef struct {
    double x, y;
    uint32_t body, variant;
} tw_candidate;

enum { TW_USUAL_SLOT, TW_UPPER_SLOT };

/* What a variant shows in this frame. A `slot` that is not the usual one overrides the planes. */
typedef struct {
    int32_t width, height;
    uint32_t picture, slot;
} tw_sprite_frame;

enum { TW_SCRATCH_BYTES = 80 };

/* Each array but `appearances` has `room` items. */
typedef struct {
    int32_t left, top, right, bottom; /* The area in sight. */
    tw_appearance *appearances;
    tw_candidate *candidates;
    tw_variant *variants;
    double *rects; /* By sprite: x, y, width, and the height down to the line that it sorts by. */
    uint32_t *pictures, *slots, *sources; /* By sprite. A source is an index in `candidates`. */
    void *scratch;                        /* Of TW_SCRATCH_BYTES for an item. */
    uint32_t appearance_count, variant_count, room, first_deck_slot;
    uint8_t has_decks, has_slots;
} tw_culler;

/* Write the candidates of some bodies in the order given, and their distinct variants. Returns the
 * number of candidates. */
TW_API int32_t tw_cull_bodies(tw_space *space, tw_culler *culler, const tw_moment *moment,
                              const uint32_t *indices, uint32_t count);
/* Write a sprite for each copy of a candidate that is in sight, from the top down and otherwise in
 * order. Returns their number; if that is more than `room`, none is written. Slot number
 * `first_deck_slot` + n is under the deck in report n. */
TW_API int32_t tw_sort_body_sprites(tw_space *space, tw_culler *culler,
                                    const tw_sprite_frame *frames, uint32_t count);

/* A box on its way, by its top left. One of no size is a ray. */
typedef struct {
    double x, y, width, height, dx, dy;
    double share; /* Of the way. Only what is nearer counts, and a hit lowers it. */
    uint8_t upper, any_group;
    uint64_t groups;
    const uint32_t *ignored; /* The indices of bodies. */
    uint32_t ignored_count;
} tw_sweep;

/* These return the number of reports: 1 for the first thing in the way, or 0. For a ray against
 * walls, use `tw_cast`. */
TW_API int32_t tw_sweep_walls(tw_space *space, tw_sweep *sweep);
TW_API int32_t tw_sweep_bodies(tw_space *space, tw_sweep *sweep);

/* All zero means not yet looked at. */
typedef struct {
    uint16_t visit;      /* The last search that settled it. */
    uint8_t known;       /* See graph.h. */
    uint8_t open, flips; /* A bit for each direction that can be taken; that changes the plane. */
    uint8_t from;        /* The step by which that search came. */
} tw_node;

enum { TW_STEP = 1048576 }; /* The distance of one straight step at cost 1. */

typedef struct {
    int32_t left, right;
} tw_interval;

typedef struct {
    tw_node *nodes; /* The lower plane's rows, then the upper's. */
    float *weights; /* One plane's rows: the cost of entering each cell that has one. */
    int32_t width, height;
    uint8_t wraps_x, wraps_y;
    tw_lattice corners; /* Where the body's top left is when it stands on a cell. */
    tw_span cell;       /* The box round a cell, from that corner. */
    tw_body body;
    uint8_t
        snug; /* Cells are rectangles that the body fits in. Steps go east, south, west, north. */
    /* Directions by a cell's place in `start`. Straight ones go round in order; the next
     * `diagonals` lie each between the straight one of the same number and the one after. */
    tw_point steps[4][8];
    uint8_t straights, diagonals;
    tw_lattice axes; /* Cells in coordinates whose unit steps are straight ones. */
    /* Where the body's top left may be, from a cell's corner, for its centre to be in that cell:
     * `shape_rows` rows from `shape_top`, for each place in `start`. Only chases and regions
     * need them. */
    const tw_interval *shapes;
    int32_t shape_top, shape_rows;
    uint8_t by_regions; /* The body may stand anywhere in a cell, and `nodes` are not used. */
    uint8_t is_rough;   /* Set on meeting an obstacle that fills only part of a cell. */
    void *regions;      /* The kernel's own. */
    int32_t among;      /* If not 0, solid bodies block, but for the one of this index plus one. */
    float least_weight;
    uint16_t visit; /* Counts searches. The nodes must be cleared before it wraps. */
} tw_graph;

typedef struct {
    int32_t x, y;
    uint8_t planes; /* A bit for each. */
} tw_avoided_cell;

enum { TW_LOWEST_PLANE = 2 }; /* To start on: the ground, if the body can stand there. */

typedef struct {
    tw_point start, goal; /* Cells. */
    /* For regions: where the body is, and for a detour where it must end, from those cells'
     * corners. A detour has no more corners than it needs. */
    tw_point start_offset, goal_offset;
    uint8_t upper,
        goal_planes; /* The plane that it starts on; a bit for each that it may end on. */
    uint8_t wants_corners, is_detour;
    double limit;
    const tw_avoided_cell *avoided_cells;
    const tw_span *avoided_boxes; /* For regions: not to be stood on. Their flags are planes. */
    uint32_t avoided_cell_count, avoided_box_count;
    double cost;          /* Of the path that was found. */
    int32_t corner_count; /* How many of the waypoints, at their end, are corners. */
    int32_t end_plane, end_part;
} tw_query;

/* What a search writes in place of reports. A `part` of a cell is a plane or a region. */
typedef struct {
    int32_t x, y, part, from_x, from_y, from_part, link;
    float distance;
} tw_waypoint;

/* Have the steps from some cells found again. */
TW_API void tw_forget_steps(tw_graph *graph, tw_span cells);
TW_API void tw_forget_regions(tw_graph *graph, tw_span cells);
TW_API void tw_release_graph(tw_graph *graph);

/* Whether the graph's body has room on a cell. */
TW_API int32_t tw_stands(tw_space *space, tw_graph *graph, tw_point cell, uint8_t upper);
/* Whether the graph's body gets straight from one position to another. */
TW_API int32_t tw_gets_to(tw_space *space, tw_graph *graph, tw_point from, uint8_t upper,
                          tw_point to);

/* These return the number of waypoints. A path's are its cells from the goal back; then, if they
 * are wanted, the positions to walk through, from the start. */
TW_API int32_t tw_find_path(tw_space *space, tw_graph *graph, tw_query *query);
/* Each part within `limit` of the start, nearest first. */
TW_API int32_t tw_reach(tw_space *space, tw_graph *graph, tw_query *query);

/* The way to one goal. A flood of regions gives a waypoint for each, with the link to take. */
typedef struct {
    float *distances; /* By plane, row and column. */
    int32_t *onward;  /* The same: the next cell's index in a plane. */
    int32_t *firsts;  /* For regions, by row and column: the cell's first waypoint plus one. */
    const tw_waypoint *waypoints;
    uint32_t waypoint_count;
} tw_field;

/* Fill in a field for each part within `limit` of the goal. */
TW_API int32_t tw_flood(tw_space *space, tw_graph *graph, const tw_query *query,
                        const tw_field *field);
/* For each body, a move of at most its length along a field. `prey` is the body that the field
 * leads to, if it is a valid index. `lost` gets whether each has no way. */
TW_API int32_t tw_chase(tw_space *space, tw_graph *graph, const tw_field *field, uint32_t prey,
                        const uint32_t *indices, const double *lengths, double *moves,
                        uint8_t *lost, uint32_t count);

typedef struct {
    int32_t left, top, right, bottom;
    int32_t opens, closes; /* It may have made a way cheaper; dearer. */
} tw_edit;

/* Report each body with a plan whose way on passes over an edit, as TW_BUMPED; or could be cheaper
 * by way of one, as TW_PASSED. `first` is the number of edits before these. Returns the number of
 * reports. */
TW_API int32_t tw_find_concerned(tw_space *space, const tw_edit *edits, uint32_t count,
                                 int64_t first, double least_weight);
