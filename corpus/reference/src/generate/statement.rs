//! Random statements, one or a part of one to a line.

use super::{GROUP, Generator, Place, Ty, UINT};

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
struct Nest {
    depth: usize,
    loops: usize,
    can_break: bool,
}

impl Nest {
    fn line(self, text: &str) -> String {
        format!("{}{text}\n", "  ".repeat(self.depth + 1))
    }
}

impl Generator {
    pub(super) fn kernel_body(&mut self) -> String {
        let mut text = self.region(6);
        if self.one_in(2) {
            let bound = self.pick(&["1", "2", "n", "(in[3] & 3)", "get_group_id(0) + 1"]);
            text += &format!("  for (uint turn = 0; turn < {bound}; turn++) {{\n");
            text += &format!("  tile[get_local_id(0)] = {};\n  barrier(CLK_LOCAL_MEM_FENCE);\n", self.any_scalar(2));
            self.add("((uint)tile[@])", UINT, GROUP, false);
            text += &format!("  a ^= tile[{}];\n{}", self.index(GROUP, 2), self.region(2));
            self.places.pop();
            text += "  barrier(CLK_LOCAL_MEM_FENCE);\n  }\n";
        }
        text + &self.region(3)
    }

    /// About `budget` statements that no `goto` enters or leaves.
    pub(super) fn region(&mut self, budget: usize) -> String {
        let mut text = String::new();
        self.budget = budget;
        while self.budget > 0 {
            text += &self.statement(Nest::default());
        }
        self.placed.clear();
        text + &self.promised.drain(..).map(|label| format!("  L{label}:;\n")).collect::<String>()
    }

    fn block(&mut self, nest: Nest) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.statement(Nest { depth: nest.depth + 1, ..nest })).collect()
    }

    fn new_label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn statement(&mut self, nest: Nest) -> String {
        let mut text = String::new();
        if self.one_in(if self.promised.is_empty() { 6 } else { 3 }) {
            self.rng.shuffle(&mut self.promised);
            let label = self.promised.pop().unwrap_or_else(|| self.new_label());
            self.placed.push(label);
            text = nest.line(&format!("L{label}:;"));
        }
        let can_nest = self.budget > 0 && nest.depth < 3;
        self.budget = self.budget.saturating_sub(1);
        text + &match self.rng.usize(..16) {
            0 | 1 if can_nest => self.branch(nest),
            2 | 3 if can_nest => self.any_loop(nest),
            4 if can_nest => self.switch(nest),
            5 | 6 => nest.line(&self.jump(nest)),
            7 | 8 => {
                let (action, value) = (self.pick(&self.actions.clone()), self.expression(UINT, 1));
                nest.line(
                    &action.replacen('@', &self.index(4, 2), 1).replace('@', &self.index(4, 1)).replace('$', &value),
                )
            }
            _ => nest.line(&self.assignment()),
        }
    }

    fn jump(&mut self, nest: Nest) -> String {
        let condition = self.condition(1);
        match self.rng.usize(..4) {
            0 if nest.can_break => format!("if ({condition}) break;"),
            1 if nest.loops > 0 => format!("if ({condition}) continue;"),
            0 | 2 if !self.placed.is_empty() => {
                format!("if ({condition} && fuel-- > 0) goto L{};", self.pick(&self.placed.clone()))
            }
            _ => {
                let label = self.new_label();
                self.promised.push(label);
                format!("if ({condition}) goto L{label};")
            }
        }
    }

    fn branch(&mut self, nest: Nest) -> String {
        let mut text = nest.line(&format!("if ({}) {{", self.condition(2))) + &self.block(nest);
        while self.one_in(5) {
            text += &(nest.line(&format!("}} else if ({}) {{", self.condition(1))) + &self.block(nest));
        }
        if self.one_in(2) {
            text += &(nest.line("} else {") + &self.block(nest));
        }
        text + &nest.line("}")
    }

    /// Whatever value a jump into the loop finds in its counter, the loop ends soon.
    fn any_loop(&mut self, nest: Nest) -> String {
        let (i, bound) = (format!("i{}", nest.loops), self.index(4, 2));
        let (open, close) = match self.rng.usize(..5) {
            0 => (format!("{i} = 0; do {{"), format!("}} while (++{i} < {bound} && {i} > 0);")),
            1 => (format!("for ({i} = {bound}; {i} > 0 && {i} < 9; {i}--) {{"), "}".into()),
            2 => (format!("{i} = 0; while ({i} <= {bound} && ++{i}) {{"), "}".into()),
            _ => (format!("for ({i} = 0; {i} <= {bound} && {i} >= 0; {i} += {}) {{", self.rng.usize(1..3)), "}".into()),
        };
        nest.line(&open) + &self.block(Nest { loops: nest.loops + 1, can_break: true, ..nest }) + &nest.line(&close)
    }

    fn switch(&mut self, nest: Nest) -> String {
        let mut text = nest.line(&format!("switch ({} & 7) {{", self.any_scalar(1)));
        let mut labels: Vec<String> = (0..6).map(|value| format!("case {value}:")).chain(["default:".into()]).collect();
        self.rng.shuffle(&mut labels);
        for label in &labels[..self.rng.usize(2..6)] {
            text += &nest.line(&format!("{label};"));
            if !self.one_in(4) {
                text += &self.statement(Nest { depth: nest.depth + 1, can_break: true, ..nest });
                text += &nest.line(if self.one_in(3) { "" } else { "  break;" });
            }
        }
        text + &nest.line("}")
    }

    fn assignment(&mut self) -> String {
        let writable: Vec<Place> = self.places.iter().filter(|place| place.writable).cloned().collect();
        let place = self.pick(&writable);
        let (mut target, mut ty) = (self.spell(&place, 2), place.ty);
        if ty.lanes > 1 && self.one_in(2) {
            let count = self.pick(&[1, 2, 3, 4]).min(ty.lanes);
            target += &self.swizzle(ty.lanes, count, true);
            ty = Ty { lanes: count, ..ty };
        }
        let value = self.expression(ty, if ty.lanes > 4 { 1 } else { 2 });
        match self.rng.usize(..8) {
            0 if !ty.signed => format!("{target}{};", self.pick(&["++", "--"])),
            1 | 2 if !ty.signed => format!("{target} {} {value};", self.pick(&["+=", "-="])),
            3 | 4 => format!("{target} {} {value};", self.pick(&["^=", "^=", "|=", ">>="])),
            5 if ty.lanes == 1 => format!("{target} = {};", self.any_scalar(3)),
            _ => format!("{target} = {value};"),
        }
    }
}
