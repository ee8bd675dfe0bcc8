/* The shading machine's ranges of running points, against a machine that tests each point in each operation.
 * Both run `if (condition) { sixteen multiply-adds }` over one grid. */
#include "contest.h"
#include "shading/machine.h"

#include "base/hash.h"

enum { SIDE = 17, POINTS = SIDE * SIDE, STRIDE = (POINTS + PAIL_LANES - 1) / PAIL_LANES * PAIL_LANES };
enum { OPERATIONS = 16, INSTRUCTIONS = OPERATIONS + 2 };

/* Operation n reads the three registers from VALUES + n on, and writes the next. */
enum { CONDITION, TAKEN, VALUES, REGISTERS = VALUES + 3 + OPERATIONS };

typedef struct {
    _Alignas(64) float planes[REGISTERS][STRIDE];
    float naive_planes[REGISTERS][STRIDE];
    int32_t masks[2][STRIDE];
    int register_numbers[REGISTERS];
    PailRegister registers[REGISTERS];
    PailInstruction instructions[INSTRUCTIONS];
    PailProgram program;
    PailShadingWorker worker;
} Machine;

static void run_ranges(void *state)
{
    Machine *machine = state;
    PailRunningState stack[2] = {{.stop = STRIDE, .mask = machine->masks[0]}, {.own = machine->masks[1]}};
    PailRun run = {
        .points = &(PailPoints){.worker = &machine->worker},
        .variant = &(PailVariant){.program = &machine->program},
        .registers = machine->registers,
        .running = stack,
        .next = machine->instructions,
        .end = machine->instructions + INSTRUCTIONS,
        .stride = STRIDE,
    };
    PAIL_KERNEL_CHOOSE(pail_machine_kernels)->execute(&run);
}

OUT_OF_LINE static void multiply_add_where(const bool *running, float (*planes)[STRIDE],
                                           const PailInstruction *instruction)
{
    const int *operands = instruction->operands;
    const float *a = planes[operands[0]], *b = planes[operands[1]], *c = planes[operands[2]];
    float *result = planes[instruction->results[0]];
    for (int point = 0; point < POINTS; point++)
        if (running[point])
            result[point] = a[point] * b[point] + c[point];
}

static void run_tests(void *state)
{
    Machine *machine = state;
    bool running[POINTS];
    for (int point = 0; point < POINTS; point++)
        running[point] = machine->naive_planes[CONDITION][point] != 0;
    for (int i = 1; i <= OPERATIONS; i++)
        multiply_add_where(running, machine->naive_planes, &machine->instructions[i]);
}

static void assemble(Machine *machine)
{
    int *numbers = machine->register_numbers;
    for (int i = 0; i < REGISTERS; i++) {
        numbers[i] = i;
        machine->registers[i] = (PailRegister){{machine->planes[i], PAIL_VARYING}, machine->planes[i]};
    }
    PailInstruction *next = machine->instructions;
    *next++ = (PailInstruction){.opcode = PAIL_OP_IF,
                                .operands = &numbers[CONDITION],
                                .results = &numbers[TAKEN],
                                .immediate = INSTRUCTIONS - 1};
    for (int i = VALUES; i < VALUES + OPERATIONS; i++)
        *next++ = (PailInstruction){
            .opcode = PAIL_OP_MULTIPLY_ADD, .operands = &numbers[i], .results = &numbers[i + 3]};
    *next = (PailInstruction){.opcode = PAIL_OP_END_IF};
    machine->program.instructions = machine->instructions;
}

static void compare(const char *measure, bool (*runs)(int point))
{
    g_autoptr(PailArena) arena = pail_arena_new();
    Machine machine = {.worker.scratch = arena};
    assemble(&machine);
    for (int point = 0; point < POINTS; point++) {
        machine.masks[0][point] = -1;
        memset(&machine.planes[CONDITION][point], runs(point) ? 0xff : 0, sizeof(float));
        machine.naive_planes[CONDITION][point] = runs(point);
        for (int i = VALUES; i < VALUES + 3; i++)
            machine.planes[i][point] = machine.naive_planes[i][point] =
                0.01f + 0.1f * pail_hash_to_unit(pail_hash_pair(i, point));
    }
    contest_run(&(Contest){"Running ranges, not a test for each point", measure, 1e9 / OPERATIONS, run_tests,
                           run_ranges, &machine});
    for (int point = 0; point < POINTS; point++)
        g_assert_true(!runs(point) ||
                      machine.planes[REGISTERS - 1][point] == machine.naive_planes[REGISTERS - 1][point]);
}

static bool anywhere(G_GNUC_UNUSED int point)
{
    return true;
}

static bool in_a_corner(int point)
{
    return point % SIDE + point / SIDE < SIDE / 2;
}

static bool at_random(int point)
{
    return pail_hash(point) & 1;
}

void contest_running_state(void)
{
    compare("ns a multiply-add on 17×17 points, all running", anywhere);
    compare("the same, with one corner running", in_a_corner);
    compare("the same, with a random half running", at_random);
}
