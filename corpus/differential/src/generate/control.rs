//! Branches, loops whose counters have every width and may wrap, and barriers.

use super::{ARGUMENTS, Generator, Int};

const MAX_DEPTH: usize = 4;
const MAX_ITERATIONS: usize = 24;

/// A loop's counter: it starts at `first`, and takes `counter op= step` while `counter comparison bound` holds.
struct Counter {
    ty: Int,
    first: i128,
    op: &'static str,
    step: i128,
    comparison: &'static str,
    bound: i128,
}

impl Counter {
    fn after(&self, value: i128) -> i128 {
        self.ty.wrap(match self.op {
            "+" => value + self.step,
            "-" => value - self.step,
            "*" => value.wrapping_mul(self.step),
            "/" => value / self.step,
            "<<" => value << self.step,
            _ => value >> self.step,
        })
    }

    fn goes_on(&self, value: i128) -> bool {
        match self.comparison {
            "<" => value < self.bound,
            "<=" => value <= self.bound,
            ">" => value > self.bound,
            ">=" => value >= self.bound,
            _ => value != self.bound,
        }
    }

    fn values(&self) -> impl Iterator<Item = i128> {
        std::iter::successors(Some(self.first), |&value| Some(self.after(value)))
    }
}

impl Generator {
    /// Statements in a scope of their own, after the line that opens it.
    fn block(&mut self, head: &str, uniform: bool, body: impl FnOnce(&mut Generator)) {
        let (variables, was_uniform) = (self.variables.len(), self.uniform);
        self.line(format!("{head} {{"));
        (self.depth, self.uniform) = (self.depth + 1, was_uniform && uniform);
        body(self);
        (self.depth, self.uniform) = (self.depth - 1, was_uniform);
        self.variables.truncate(variables);
        self.line("}");
    }

    /// A few statements, of which one shows that they ran.
    fn nested_statements(&mut self) {
        if self.depth < MAX_DEPTH && self.percent(75) {
            self.statements(2);
        }
        let ty = self.any_type();
        let value = self.value(ty, 2);
        self.observe(&value);
    }

    pub(super) fn branch(&mut self) {
        let condition = self.condition(2);
        match self.rng.u8(..10) {
            0 if self.depth == 1 => self.line(format!("if {condition} return;")),
            1 => {
                let selector = self.index(5);
                self.block(&format!("switch ({selector})"), false, |generator| {
                    for label in ["case 1:", "case 0: case 3:", "default:"] {
                        generator.block(label, false, Generator::nested_statements);
                        if generator.rng.bool() {
                            generator.line("break;");
                        }
                    }
                });
            }
            2 => {
                let flag = self.rng.i128(0..=2);
                let uniform = self.hide(Int::INT, flag);
                self.block(&format!("if ({uniform} + get_group_id(0) > 1)"), true, Generator::nested_statements);
            }
            _ => {
                self.block(&format!("if {condition}"), false, Generator::nested_statements);
                if self.rng.bool() {
                    self.block("else", false, Generator::nested_statements);
                }
            }
        }
    }

    /// A counter whose loop ends soon.
    fn counter(&mut self) -> Counter {
        loop {
            let (ty, op) = (self.any_type(), self.pick(&["+", "+", "+", "+", "-", "-", "*", "/", "<<", ">>"]));
            let step = match op {
                "+" | "-" if self.percent(35) => ty.wrap(self.number()),
                "+" | "-" if self.percent(30) => ty.wrap(self.rng.i128(1..1 << (8 * ty.bytes - 2))),
                _ => self.rng.i128(1..4),
            };
            let (first, comparison) = (ty.wrap(self.number()), self.pick(&["<", "<", "<=", ">", ">=", "!="]));
            let mut counter = Counter { ty, first, op, step, comparison, bound: 0 };
            let last = counter.values().nth(self.rng.usize(..MAX_ITERATIONS)).unwrap_or(0);
            counter.bound = ty.wrap(if self.percent(80) { last + self.rng.i128(-1..=1) } else { self.number() });
            let iterations = counter.values().take(MAX_ITERATIONS).position(|value| !counter.goes_on(value));
            if iterations.is_some_and(|count| count > 0 || self.percent(10)) {
                return counter;
            }
        }
    }

    pub(super) fn counted_loop(&mut self) {
        if self.depth >= MAX_DEPTH - 1 {
            return self.assignment();
        }
        let Counter { ty, first, op, step, comparison, bound } = self.counter();
        let [first, step, bound] = [first, step, bound].map(|number| self.known(ty, number));
        // A lane of a vector counts in its own width, where a scalar is promoted to `int`.
        let (name, in_vector, leaves) = (self.name("n"), self.percent(40), self.percent(25));
        let (lanes, counter) = if in_vector { ("2", format!("{name}.y")) } else { ("", name.clone()) };
        let pragma = self.pick(&["", "", "", "_Pragma(\"unroll\") ", "_Pragma(\"nounroll\") "]);
        let start = format!("{}{lanes} {name} = {first}", ty.name());
        let test = match in_vector && self.percent(70) {
            true => format!("({name} {comparison} {bound}).y"),
            false => format!("{counter} {comparison} {bound}"),
        };
        let test = if self.percent(15) { format!("{test} && hidden[0] + {} != 1", self.condition(1)) } else { test };
        // LLVM moves a loop's test to its end, and guards the first iteration.
        let is_rotated = !leaves && self.percent(25);
        let head = match is_rotated {
            true => format!("{start}; if ({test}) {pragma}do"),
            false => format!("{pragma}for ({start}; {test}; {name} {op}= {step})"),
        };
        self.block(&head, !leaves, |generator| {
            generator.variables.push((counter.clone(), ty));
            if leaves {
                let (condition, jump) = (generator.condition(1), generator.pick(&["break", "continue"]));
                generator.line(format!("if {condition} {jump};"));
            }
            if generator.percent(30) {
                generator.line(format!("sum += {counter};"))
            } else {
                generator.nested_statements()
            }
        });
        if is_rotated {
            let end = self.lines.len() - 1;
            self.lines[end] += &format!(" while ({name} {op}= {step}, {test});");
        }
    }

    /// A reduction or a scan. Its result cannot depend on the size of a subgroup, which differs among adapters.
    fn collective(&mut self) {
        let (ty, kind) = (self.pick(&ARGUMENTS), self.pick(&["reduce", "scan_inclusive", "scan_exclusive"]));
        let (operation, value) = (self.pick(&["add", "min", "max", "mul", "xor"]), self.value(ty, 1));
        self.observe(&format!("work_group_{kind}_{operation}(({})({value}))", ty.name()));
    }

    /// Reads the neighbours' slices, between two barriers.
    pub(super) fn barrier(&mut self) {
        if !self.uniform || self.reading_neighbours {
            return self.load();
        }
        let exchange = |generator: &mut Generator| {
            let barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
            generator.line(barrier);
            generator.reading_neighbours = true;
            generator.load();
            generator.statements(2);
            generator.reading_neighbours = false;
            generator.line(barrier);
            if generator.percent(25) && !generator.lines.iter().any(|line| line.contains("return;")) {
                generator.collective();
            }
            generator.store();
        };
        if self.depth >= MAX_DEPTH || self.rng.bool() {
            return exchange(self);
        }
        // The count is the same for all, though the compiler cannot prove it.
        let (zero, count, name) = (self.hide(Int::UINT, 0), self.rng.u8(..4), self.name("round"));
        self.block(&format!("for (uint {name} = lane * {zero}; {name} < {count}; {name}++)"), true, exchange);
    }
}
