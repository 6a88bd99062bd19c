//! The statements of a random function. Each leaves a path open.

use pelamis_backend::host_abi;
use pelamis_graph::linkage::{CallDescriptor, Effects, Flags, Kind};
use pelamis_graph::{
    Access, AliasSet, Combine, Common, Comparison, Edge, Exit, ExitKind, Hint, Machine, Memory,
    Node, Observability, Rep, Safety, ValueType, runtime,
};

use crate::generate::{FLOATS, Generator, WORD_VARIABLES, WORDS, word};

type Path = (Edge, Vec<Node>);

impl Generator<'_> {
    pub(crate) fn statement(&mut self) {
        match self.random.u8(if self.depth < 3 { 0 } else { 14 }..50) {
            0..6 => self.branch(),
            6..8 => self.switch(),
            8..13 => self.repeat(),
            13 => self.dead_path(),
            14..20 => {
                let rep = self.pick(&[Rep::Word, Rep::Word, Rep::Float]);
                let value = self.value(rep);
                self.assign(value);
            }
            20..28 => self.access(),
            28..32 => self.check(),
            32..36 => self.checked_arithmetic(),
            36..41 => self.object(),
            41..46 if !self.callees.is_empty() => self.call(),
            46 if !self.callees.is_empty() => self.slow_path(),
            47 => self.checkpoint(),
            _ => self.oddity(),
        }
    }

    fn exit(&mut self) -> Exit {
        Exit::eager(self.random.u16(..9), self.random.u32(..99))
    }

    fn safety(&mut self) -> Safety {
        if self.random.u8(..8) == 0 { Safety::Critical } else { Safety::Plain }
    }

    /// Some statements on `edge`, which leave the variables as they found them.
    fn arm(&mut self, edge: Edge, most: usize, may_end: bool) -> Option<Path> {
        let (before, objects) = (self.variables.clone(), self.objects.len());
        self.builder.enter(edge);
        self.depth += 1;
        (0..self.random.usize(..=most)).for_each(|_| self.statement());
        if may_end && self.random.u8(..12) == 0 {
            self.end_early();
        }
        self.depth -= 1;
        self.objects.truncate(objects);
        let after = std::mem::replace(&mut self.variables, before);
        self.builder.is_open().then(|| (self.builder.leave(), after))
    }

    fn arms(&mut self, edges: Vec<Edge>, most: usize) {
        let paths = edges
            .into_iter()
            .enumerate()
            .filter_map(|(index, edge)| self.arm(edge, most, index > 0))
            .collect();
        self.variables = self.builder.merge(paths);
    }

    fn branch(&mut self) {
        let (op, condition) = (Common::Branch(self.hint(), self.safety()), self.condition());
        let mut edges = Vec::from(self.builder.fork(op, &[condition]));
        self.random.shuffle(&mut edges);
        let most = self.pick(&[1, 3]);
        self.arms(edges, most);
    }

    fn switch(&mut self) {
        let (first, stride) = (word(&mut self.random), self.pick(&[1, 1, 2, 1000]));
        let indices = 0..self.random.i64(1..8);
        let mut cases: Vec<_> =
            indices.map(|index| (first.wrapping_add(index * stride), self.hint())).collect();
        self.random.shuffle(&mut cases);
        let (value, default) = (self.value(Rep::Word), self.hint());
        let value = self.with(Machine::And, value, 7);
        let value = self.with(Machine::Multiply, value, stride);
        let value = self.with(Machine::Add, value, first.wrapping_sub(1));
        let edges = self.builder.switch(value, &cases, default).into_iter().flatten().collect();
        self.arms(edges, 1);
    }

    /// A loop of a few iterations, whose counter may come near either end of the words.
    fn repeat(&mut self) {
        let (first, step, trips) =
            (word(&mut self.random), self.pick(&[1, 1, 2, -1, -3]), self.value(Rep::Word));
        let first = first.clamp(i64::MIN + 16, i64::MAX - 16);
        let trips = self.with(Machine::And, trips, 3);
        let reach = self.with(Machine::Multiply, trips, step);
        let bound = self.with(Machine::Add, reach, first);
        let carried = [&self.variables[..], &[self.builder.int(first)]].concat();
        let open = self.builder.open_loop(&carried);
        self.variables = open.phis().to_vec();
        let counter = self.variables.pop().unwrap();
        let op = Machine::Compare(self.pick(&[Comparison::Less, Comparison::LessEqual]));
        let more =
            self.builder.pure(op, &if step > 0 { [counter, bound] } else { [bound, counter] });
        let [stay, done] = self.builder.fork(Common::Branch(Hint::None, Safety::Plain), &[more]);
        let (mut exits, mut back_edges) = (vec![(done, self.variables.clone())], Vec::new());

        self.variables[self.random.usize(..WORD_VARIABLES)] = counter;
        let mut edge = stay;
        for is_last in [false, true] {
            let (end, variables) = self.arm(edge, 3, false).unwrap();
            self.builder.enter(end);
            self.variables = variables;
            let next = if self.random.bool() {
                self.with(Machine::Add, counter, step)
            } else {
                let (op, inputs) = (
                    Machine::CheckedAdd(self.exit()),
                    [counter, self.builder.int(step), self.state(Combine::Ignore)],
                );
                self.builder.effect(op, &inputs)
            };
            let carried = [&self.variables[..], &[next]].concat();
            if is_last || self.random.bool() {
                back_edges.push((self.builder.leave(), carried));
                break;
            }
            let (op, condition) = (Common::Branch(self.hint(), Safety::Plain), self.condition());
            let [jump, rest] = self.builder.fork(op, &[condition]);
            if self.random.bool() {
                back_edges.push((jump, carried))
            } else {
                exits.push((jump, self.variables.clone()))
            }
            edge = rest;
        }
        let header = open.header();
        self.builder.close_loop(open, back_edges);

        // A loop whose values leave without marks must still be compiled rightly.
        let marked = self.pick(&[usize::MAX, usize::MAX, usize::MAX, 4]);
        let leave = |(edge, mut values): Path| {
            self.builder.enter(edge);
            let count = marked.min(values.len());
            self.builder.exit_loop(header, &mut values[..count]);
            (self.builder.leave(), values)
        };
        let paths = exits.into_iter().map(leave).collect();
        self.variables = self.builder.merge(paths);
    }

    fn dead_path(&mut self) {
        let live = (self.builder.leave(), self.variables.clone());
        let (dead, mut values) = (self.builder.enter_dead(), self.variables.clone());
        values[0] = self.builder.pure(Common::DeadValue(Rep::Word), &[dead]);
        let mut paths = vec![live, (self.builder.leave(), values)];
        self.random.shuffle(&mut paths);
        self.variables = self.builder.merge(paths);
    }

    /// The two halves of the words are of different classes, and so are the floats.
    fn access(&mut self) {
        use Memory::*;
        let memory = self.pick(&[I8, U8, I16, U16, I32, U32, I64, I64, I64, I64, F64, F64]);
        let (name, half) =
            if memory == F64 { (FLOATS, 0) } else { (WORDS, self.random.usize(..2)) };
        let alias = AliasSet::class(if memory == F64 { 2 } else { half });
        let access = Access { memory, offset: 64 * half as i32 + 8 * self.random.i32(0..2), alias };
        let mut address = self.symbol(name);
        if self.random.bool() {
            let index = self.value(Rep::Word);
            let index = self.with(Machine::And, index, 3);
            let bytes = self.with(Machine::ShiftLeft, index, 3);
            address = self.builder.pure(Machine::Add, &[address, bytes]);
        }
        match self.random.u8(..5) {
            0 if memory == I64 => {
                _ = self
                    .builder
                    .effect(Machine::Increment(access, self.random.i32(-5..5)), &[address])
            }
            0..3 => {
                let value = self.value(memory.rep());
                self.builder.effect(Machine::Store(access), &[address, value]);
            }
            _ => {
                let value = self.builder.effect(Machine::Load(access), &[address]);
                self.assign(value);
            }
        }
    }

    fn check(&mut self) {
        let (exit, safety, id, truth) =
            (self.exit(), self.safety(), self.random.u32(..9), self.random.bool());
        let condition = self.likely(truth);
        if self.random.u8(..5) == 0 {
            self.builder.effect(
                if truth { Common::TrapUnless(id) } else { Common::TrapIf(id) },
                &[condition],
            );
        } else {
            let (op, state) = (
                if truth { Common::DeoptimizeUnless } else { Common::DeoptimizeIf },
                self.state(Combine::Ignore),
            );
            self.builder.effect(op(exit, safety), &[condition, state]);
        }
    }

    fn checked_arithmetic(&mut self) {
        use Machine::{CheckedAdd, CheckedMultiply, CheckedSubtract, Divide, Remainder};
        let (exit, mut inputs) = (self.exit(), vec![self.value(Rep::Word), self.value(Rep::Word)]);
        let op = self.pick(&[
            CheckedAdd(exit),
            CheckedSubtract(exit),
            CheckedMultiply(exit),
            Divide,
            Remainder,
        ]);
        if let Divide | Remainder = op {
            let small = self.with(Machine::And, inputs[1], 15);
            inputs[1] = self.with(Machine::Add, small, 1);
        } else {
            inputs.push(self.state(Combine::Ignore));
        }
        let value = self.builder.effect(op, &inputs);
        self.assign(value);
    }

    fn object(&mut self) {
        let layout = |types: &[ValueType]| Machine::Allocate(3, types.iter().copied().collect());
        if self.objects.is_empty() || (self.objects.len() < 3 && self.random.u8(..4) == 0) {
            let object = self.builder.effect(layout(&[ValueType::Int64, ValueType::Float64]), &[]);
            self.objects.push(object);
        }
        let (mut object, access) =
            (self.pick(&self.objects.clone()), Self::field(self.random.usize(..2)));
        match self.random.u8(..10) {
            0 => object = self.builder.pure(Machine::Reinterpret(Rep::Word), &[object]),
            1 => {
                let holder = self.builder.effect(layout(&[ValueType::Reference]), &[]);
                let link =
                    Access { memory: Memory::Reference, offset: 0, alias: AliasSet::class(6) };
                self.builder.effect(Machine::Store(link), &[holder, object]);
                object = self.builder.effect(Machine::Load(link), &[holder]);
            }
            _ => {}
        }
        if self.random.bool() {
            let value = self.value(access.memory.rep());
            self.builder.effect(Machine::Store(access), &[object, value]);
        } else {
            let value = self.builder.effect(Machine::Load(access), &[object]);
            self.assign(value);
        }
    }

    /// The target and the arguments for a call of the function of this number.
    fn inputs_for(&mut self, number: usize) -> Vec<Node> {
        let callee = self.callees[number];
        let mut inputs = vec![self.symbol(&format!(
            "{}{number}",
            if callee.kind == Kind::Address { "f" } else { "cell" }
        ))];
        for (index, parameter) in (0..).zip(&callee.parameters) {
            inputs.push(match Some(index) {
                index if index == callee.count => self.builder.int(callee.argument_slots().into()),
                index if index == callee.frame => self.symbol(WORDS),
                _ => self.value(parameter.rep),
            });
        }
        inputs
    }

    fn call(&mut self) {
        let number = self.random.usize(..self.callees.len());
        let (callee, mut inputs) = (self.callees[number], self.inputs_for(number));
        if callee.flags.contains(Flags::NEEDS_FRAME_STATE) {
            let combine = self.pick(&[Combine::Ignore, Combine::Push, Combine::Poke(2)]);
            inputs.push(self.state(if callee.results.is_empty() {
                Combine::Ignore
            } else {
                combine
            }));
        }
        let call = self.builder.effect(Common::Call(callee), &inputs);
        let mut paths = Vec::new();
        if callee.throws() && (self.random.bool() || !self.builder.descriptor().throws()) {
            let (returned, thrown, exception) = self.builder.catch();
            paths.push((thrown, [&[exception], &self.variables[1..]].concat()));
            self.builder.enter(returned);
        }
        for (index, result) in (0..).zip(&callee.results) {
            let value = self.builder.pure(Common::Projection(index, result.rep), &[call]);
            self.mix(value, result.rep);
        }
        paths.push((self.builder.leave(), self.variables.clone()));
        self.variables = self.builder.merge(paths);
    }

    fn slow_path(&mut self) {
        let mut inputs =
            [vec![self.condition(), self.value(Rep::Word)], self.inputs_for(0)].concat();
        let mut op = Machine::CallIf(self.callees[0]);
        if self.random.bool() {
            op = Machine::CheckedCallIf(self.callees[0], self.exit());
            inputs.push(self.state(Combine::Ignore));
        }
        let value = self.builder.effect(op, &inputs);
        self.assign(value);
    }

    fn checkpoint(&mut self) {
        let state = self.state(Combine::Ignore);
        self.builder.effect(Common::Checkpoint, &[state]);
        let value = self.value(Rep::Word);
        let object = self.builder.region(Observability::Unobservable, |builder| {
            let object = builder.effect(
                Machine::Allocate(3, [ValueType::Int64, ValueType::Float64].into_iter().collect()),
                &[],
            );
            builder.effect(Machine::Store(Self::field(0)), &[object, value]);
            object
        });
        self.objects.extend((self.objects.len() < 3).then_some(object));
        let (op, condition) = (Common::Require(self.exit()), self.likely(true));
        self.builder.effect(op, &[condition]);
    }

    fn oddity(&mut self) {
        let word = |alias| Access { memory: Memory::I64, offset: 0, alias };
        let (value, rep) = (self.value(Rep::Word), self.pick(&[Rep::Word, Rep::Float]));
        match self.random.u8(..4) {
            0 => {
                let (flag, set) =
                    (self.builder.symbol(runtime::INVALIDATED), self.with(Machine::And, value, 1));
                self.builder.effect(Machine::Store(word(AliasSet::class(7))), &[flag, set]);
            }
            1 => {
                let object =
                    self.builder.pure(Common::CompressedConstant(8 * self.random.u32(..4)), &[]);
                let value = self.builder.effect(Machine::Load(word(AliasSet::NONE)), &[object]);
                self.assign(value);
            }
            2 => {
                let pointer =
                    self.builder.pure(Common::PointerConstant(self.random.i64(0..99)), &[]);
                let value = self.builder.pure(Machine::Reinterpret(Rep::Word), &[pointer]);
                self.assign(value);
            }
            _ => {
                let kept = self.value(rep);
                self.builder.effect(Common::Retain, &[kept]);
            }
        }
    }

    fn end_early(&mut self) {
        match self.random.u8(..5) {
            0 => {
                let (exit, state) =
                    (Exit { kind: ExitKind::Soft, ..self.exit() }, self.state(Combine::Ignore));
                self.builder.terminate(Common::Deoptimize(exit), &[state]);
            }
            1 => {
                let unreachable = self.builder.effect(Common::Unreachable, &[]);
                self.variables[1] = self.builder.pure(Common::DeadValue(Rep::Word), &[unreachable]);
            }
            2..4 if self.builder.descriptor().throws() => {
                let effects = Effects::writing(AliasSet::NONE).throwing();
                let raise =
                    CallDescriptor::c("raise", host_abi(), &[Rep::Word], Some(Rep::Word), effects);
                let exception = self.value(Rep::Word);
                let inputs =
                    [self.builder.symbol(runtime::RAISE), self.with(Machine::Or, exception, 1)];
                self.builder.effect(Common::Call(raise), &inputs);
                self.builder.terminate(Common::Throw, &[]);
            }
            _ => self.finish(),
        }
    }

    /// Ends the path by a return or a tail call.
    pub(crate) fn finish(&mut self) {
        let own = self.builder.descriptor();
        let may_jump = !own.flags.contains(Flags::NEEDS_FRAME_STATE);
        if let Some(number) =
            self.callees.iter().position(|&callee| callee == own).filter(|_| may_jump)
        {
            let inputs = self.inputs_for(number);
            return self.builder.terminate(Common::TailCall(own), &inputs);
        }
        let pops = own.count.filter(|_| own.return_slots == 0 && self.random.bool());
        let mut values = vec![match pops {
            Some(count) => self.builder.parameter(count),
            None => self.builder.int(0),
        }];
        for result in &own.results {
            let (op, of_rep) = match result.rep {
                Rep::Float => (Machine::FloatAdd, &self.variables[WORD_VARIABLES..]),
                _ => (Machine::Xor, &self.variables[..WORD_VARIABLES]),
            };
            values.push(
                of_rep
                    .iter()
                    .fold(of_rep[values.len() % 3], |sum, &it| self.builder.pure(op, &[sum, it])),
            );
        }
        self.builder.terminate(Common::Return(own.results.len() as u32), &values);
    }
}
