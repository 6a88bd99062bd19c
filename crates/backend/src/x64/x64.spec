# The nodes of x86-64 with SSE2, and those of AVX2 for vectors of 32 bytes.
# docs/node-description.md explains the keys.
# The text is in the syntax of GNU as. The fields of `encode` are the methods of `Encoding`.
# Latencies are round figures for recent processors, with loads that hit the first cache.

$arch = "X64";

$mode_gp    = "Word";
$mode_xmm   = "Float";
$mode_lanes = "Vector";
$mode_flags = "Word";

# Each class is in the order of its encoding. The types are those of the System V ABI.
$caller_save = 1;
$callee_save = 2;
$reserved    = 4;

%reg_classes = (
	gp => [
		{ name => "rax", type => $caller_save },
		{ name => "rcx", type => $caller_save },
		{ name => "rdx", type => $caller_save },
		{ name => "rbx", type => $callee_save },
		{ name => "rsp", type => $reserved },
		{ name => "rbp", type => $reserved | $callee_save },
		{ name => "rsi", type => $caller_save },
		{ name => "rdi", type => $caller_save },
		{ name => "r8",  type => $caller_save },
		{ name => "r9",  type => $caller_save },
		{ name => "r10", type => $caller_save },
		{ name => "r11", type => $caller_save },
		{ name => "r12", type => $callee_save },
		{ name => "r13", type => $callee_save },
		{ name => "r14", type => $callee_save },
		{ name => "r15", type => $callee_save },
		{ mode => $mode_gp },
	],
	xmm => [
		{ name => "xmm0",  type => $caller_save },
		{ name => "xmm1",  type => $caller_save },
		{ name => "xmm2",  type => $caller_save },
		{ name => "xmm3",  type => $caller_save },
		{ name => "xmm4",  type => $caller_save },
		{ name => "xmm5",  type => $caller_save },
		{ name => "xmm6",  type => $caller_save },
		{ name => "xmm7",  type => $caller_save },
		{ name => "xmm8",  type => $caller_save },
		{ name => "xmm9",  type => $caller_save },
		{ name => "xmm10", type => $caller_save },
		{ name => "xmm11", type => $caller_save },
		{ name => "xmm12", type => $caller_save },
		{ name => "xmm13", type => $caller_save },
		{ name => "xmm14", type => $caller_save },
		{ name => "xmm15", type => $caller_save },
		{ mode => $mode_xmm },
	],
	flags => [
		{ name => "eflags", type => $reserved },
		{ mode => $mode_flags, flags => "manual_ra" },
	],
);

%emit_templates = (
	memory   => 'address.with(base, index)',
	label    => 'operands.label()',
	labelled => 'Place::Literal(operands.label())',
	shared   => 'Frame::incoming(0)',
	word     => 'Place::Literal(Label::AddressOf(symbol))',
	result8  => 'result.narrowed(1)',
	result32 => 'result.narrowed(4)',
	value8   => 'value.narrowed(1)',
	value16  => 'value.narrowed(2)',
	value32  => 'value.narrowed(4)',
	left_y   => 'left.widened()',
	right_y  => 'right.widened()',
	value_y  => 'value.widened()',
	result_y => 'result.widened()',
);

$status_flags = [ "CF", "PF", "AF", "ZF", "SF", "OF" ];

$jump_on_overflow        = ". jo %label";
$encode_jump_on_overflow = "opcode(0x0F80) short(0x70) target(%label)";

my %binary = (
	reg_req        => { in => [ "gp", "gp:M" ], out => [ "in_r1" ] },
	ins            => [ "left", "right" ],
	outs           => [ "result" ],
	mode           => $mode_gp,
	modified_flags => $status_flags,
);

my %binary_immediate = (
	reg_req        => { in => [ "gp" ], out => [ "in_r1" ] },
	ins            => [ "left" ],
	outs           => [ "result" ],
	mode           => $mode_gp,
	attr           => "right: i32",
	modified_flags => $status_flags,
);

my %unary = (
	reg_req => { in => [ "gp:M" ], out => [ "gp" ] },
	ins     => [ "value" ],
	outs    => [ "result" ],
	mode    => $mode_gp,
);

my %shift = (
	reg_req        => { in => [ "gp", "rcx" ], out => [ "in_r1 !in_r2" ] },
	ins            => [ "left", "count" ],
	outs           => [ "result" ],
	mode           => $mode_gp,
	modified_flags => $status_flags,
);

# The divisor has a register of its own, because rdx is written before it is read.
my %division = (
	state          => "exc_pinned",
	ins            => [ "dividend", "divisor" ],
	outs           => [ "result", "other" ],
	mode           => $mode_gp,
	latency        => 18,
	modified_flags => $status_flags,
	emit           => ". cqto\n. idivq %divisor",
	encode         => "wide opcode(0x99); wide opcode(0xF7) extension(7) rm(%divisor)",
);

my %float_binary = (
	reg_req => { in => [ "xmm", "xmm:M" ], out => [ "in_r1" ] },
	ins     => [ "left", "right" ],
	outs    => [ "result" ],
	mode    => $mode_xmm,
	latency => 4,
);

# These would read sixteen aligned bytes from memory, so they take only registers.
my %float_bitwise = (
	op_flags => "C",
	reg_req  => { in => [ "xmm", "xmm" ], out => [ "in_r1" ] },
	ins      => [ "left", "right" ],
	outs     => [ "result" ],
	mode     => $mode_xmm,
);

# These keep part of their destination. Working in place, they wait for no other value.
my %float_in_place = (
	reg_req => { in => [ "xmm" ], out => [ "in_r1" ] },
	ins     => [ "value" ],
	outs    => [ "result" ],
	mode    => $mode_xmm,
);

my %load = (
	state    => "mem_pinned",
	reg_req  => { in => [ "gp", "gp" ], out => [ "gp" ] },
	ins      => [ "base", "index" ],
	outs     => [ "result" ],
	mode     => $mode_gp,
	attr     => "address: Address",
	op_flags => "L",
	latency  => 5,
);

my %load_float = (
	state    => "mem_pinned",
	reg_req  => { in => [ "gp", "gp" ], out => [ "xmm" ] },
	ins      => [ "base", "index" ],
	outs     => [ "result" ],
	mode     => $mode_xmm,
	attr     => "address: Address",
	op_flags => "L",
	latency  => 6,
);

my %store = (
	state    => "pinned",
	reg_req  => { in => [ "gp", "gp", "gp" ] },
	ins      => [ "base", "index", "value" ],
	attr     => "address: Address",
	op_flags => "L",
);

my %store_immediate = (
	state    => "pinned",
	reg_req  => { in => [ "gp", "gp" ] },
	ins      => [ "base", "index" ],
	attr     => "address: Address, value: i32",
	op_flags => "L",
);

my %compare = (
	irn_flags      => "R",
	reg_req        => { in => [ "gp", "gp:M" ], out => [ "flags" ] },
	ins            => [ "left", "right" ],
	outs           => [ "flags" ],
	mode           => $mode_flags,
	modified_flags => $status_flags,
);

my %compare_immediate = (
	irn_flags      => "R",
	reg_req        => { in => [ "gp:M" ], out => [ "flags" ] },
	ins            => [ "left" ],
	outs           => [ "flags" ],
	mode           => $mode_flags,
	attr           => "right: i32",
	modified_flags => $status_flags,
);

# A comparison runs right before its user, so that is when these read. Their users are all pinned.
# No two are the same, since memory may change between their users while the flags do not.
my %compare_memory = (
	irn_flags      => "R",
	reg_req        => { in => [ "gp", "gp" ], out => [ "flags" ] },
	ins            => [ "base", "index" ],
	outs           => [ "flags" ],
	mode           => $mode_flags,
	attr           => "address: Address, right: i32",
	cmp_attr       => "true",
	modified_flags => $status_flags,
);

my %select = (
	ins  => [ "flags", "otherwise", "value" ],
	outs => [ "result" ],
	attr => "condition: Condition",
);

# The further inputs are the target and the arguments. With NoRegister for the word, no result.
my %call_if = (
	state          => "pinned",
	arity          => "variable",
	reg_req        => { in => [ "flags", "gp" ], out => [ "in_r2" ] },
	ins            => [ "flags", "word" ],
	outs           => [ "result" ],
	mode           => $mode_gp,
	modified_flags => $status_flags,
);

# SSE2 could read its right operand from memory only if that were aligned.
my %sse_binary = (
	reg_req => { in => [ "xmm", "xmm" ], out => [ "in_r1" ] },
	ins     => [ "left", "right" ],
	outs    => [ "result" ],
	mode    => $mode_lanes,
);

my %sse_shift = (
	reg_req => { in => [ "xmm" ], out => [ "in_r1" ] },
	ins     => [ "value" ],
	outs    => [ "result" ],
	mode    => $mode_lanes,
	attr    => "count: u8",
);

my %avx_binary = (
	reg_req => { in => [ "xmm", "xmm:M" ], out => [ "xmm" ] },
	ins     => [ "left", "right" ],
	outs    => [ "result" ],
	mode    => $mode_lanes,
);

my %vector_unary = (
	reg_req => { in => [ "xmm" ], out => [ "xmm" ] },
	ins     => [ "value" ],
	outs    => [ "result" ],
	mode    => $mode_lanes,
);

my %load_vector = (
	state    => "mem_pinned",
	reg_req  => { in => [ "gp", "gp" ], out => [ "xmm" ] },
	ins      => [ "base", "index" ],
	outs     => [ "result" ],
	mode     => $mode_lanes,
	attr     => "address: Address",
	op_flags => "L",
	latency  => 7,
);

my %store_vector = (
	state    => "pinned",
	reg_req  => { in => [ "gp", "gp", "xmm" ] },
	ins      => [ "base", "index", "value" ],
	attr     => "address: Address",
	op_flags => "L",
);

# These two are pinned, so that no vector lives longer than its graph means it to.
my %into_vector = (
	state   => "pinned",
	reg_req => { in => [ "gp" ], out => [ "xmm" ] },
	ins     => [ "value" ],
	outs    => [ "result" ],
	mode    => $mode_lanes,
	latency => 3,
);

my %out_of_vector = (
	state   => "pinned",
	reg_req => { in => [ "xmm" ], out => [ "gp" ] },
	ins     => [ "value" ],
	outs    => [ "result" ],
	mode    => $mode_gp,
	latency => 3,
);

# The next three are for instructions that are made only after register allocation.
my %late = (
	rd_constructor => "NONE",
);

my %late_constant = (
	rd_constructor => "NONE",
	reg_req        => { out => [ "gp" ] },
	outs           => [ "result" ],
	mode           => $mode_gp,
);

my %late_move = (
	rd_constructor => "NONE",
	ins            => [ "value" ],
	outs           => [ "result" ],
);

%nodes = (

# Words

NoRegister => {
	comment   => "Stands for an operand that its user lacks, such as the index of an address.",
	irn_flags => "R",
	reg_req   => { out => [ "none" ] },
	outs      => [ "nothing" ],
	mode      => $mode_gp,
	op_flags  => "NI",
},

LoadAddress => {
	comment   => "Also every wrapping addition, since it overwrites no input.",
	template  => \%load,
	state     => "floats",
	irn_flags => "R",
	latency   => 1,
	emit      => ". leaq %memory, %result",
	encode    => "wide opcode(0x8D) reg(%result) rm(%memory)",
},

SymbolAddress => {
	irn_flags => "R",
	reg_req   => { out => [ "gp" ] },
	outs      => [ "result" ],
	mode      => $mode_gp,
	attr      => "symbol: Symbol",
	latency   => 5,
	emit      => ". movq %word, %result",
	encode    => "wide opcode(0x8B) reg(%result) rm(%word)",
},
SharedWords => {
	irn_flags => "R",
	reg_req   => { out => [ "gp" ] },
	outs      => [ "result" ],
	mode      => $mode_gp,
	emit      => ". leaq %shared, %result",
	encode    => "wide opcode(0x8D) reg(%result) rm(%shared)",
},
Subtract => {
	template => \%binary,
	emit     => ". subq %right, %result",
	encode   => "wide opcode(0x2B) swapped(0x29) reg(%result) rm(%right)",
},

Multiply => {
	template => \%binary,
	op_flags => "C",
	latency  => 3,
	emit     => ". imulq %right, %result",
	encode   => "wide opcode(0x0FAF) reg(%result) rm(%right)",
},

MultiplyImmediate => {
	template       => \%unary,
	attr           => "factor: i32",
	latency        => 3,
	modified_flags => $status_flags,
	emit           => '. imulq $%factor, %value, %result',
	encode         => "wide opcode(0x69) short(0x6B) reg(%result) rm(%value) imm32(%factor)",
},

MultiplyHigh => {
	comment        => "The upper half of the signed product.",
	reg_req        => { in => [ "rax", "gp:M" ], out => [ "rdx", "rax" ] },
	ins            => [ "left", "right" ],
	outs           => [ "result", "low" ],
	mode           => $mode_gp,
	latency        => 4,
	modified_flags => $status_flags,
	emit           => ". imulq %right",
	encode         => "wide opcode(0xF7) extension(5) rm(%right)",
},

And => {
	template => \%binary,
	op_flags => "C",
	emit     => ". andq %right, %result",
	encode   => "wide opcode(0x23) swapped(0x21) reg(%result) rm(%right)",
},

AndImmediate => {
	template => \%binary_immediate,
	emit     => '. andq $%right, %result',
	encode   => "wide opcode(0x81) short(0x83) for_rax(0x25) extension(4) rm(%result) imm32(%right)",
},

Or => {
	template => \%binary,
	op_flags => "C",
	emit     => ". orq %right, %result",
	encode   => "wide opcode(0x0B) swapped(0x09) reg(%result) rm(%right)",
},

OrImmediate => {
	template => \%binary_immediate,
	emit     => '. orq $%right, %result',
	encode   => "wide opcode(0x81) short(0x83) for_rax(0x0D) extension(1) rm(%result) imm32(%right)",
},

Xor => {
	template => \%binary,
	op_flags => "C",
	emit     => ". xorq %right, %result",
	encode   => "wide opcode(0x33) swapped(0x31) reg(%result) rm(%right)",
},

XorImmediate => {
	template => \%binary_immediate,
	emit     => '. xorq $%right, %result',
	encode   => "wide opcode(0x81) short(0x83) for_rax(0x35) extension(6) rm(%result) imm32(%right)",
},

ZeroExtend32 => {
	template => \%unary,
	emit     => ". movl %value32, %result32",
	encode   => "opcode(0x8B) swapped(0x89) reg(%result) rm(%value)",
},

ShiftLeft => {
	template => \%shift,
	emit     => ". shlq %%cl, %result",
	encode   => "wide opcode(0xD3) extension(4) rm(%result)",
},

ShiftLeftImmediate => {
	template => \%binary_immediate,
	attr     => "count: u8",
	emit     => '. shlq $%count, %result',
	encode   => "wide opcode(0xC1) for_one(0xD1) extension(4) rm(%result) imm8(%count)",
},

ShiftRight => {
	template => \%shift,
	emit     => ". sarq %%cl, %result",
	encode   => "wide opcode(0xD3) extension(7) rm(%result)",
},

ShiftRightImmediate => {
	template => \%binary_immediate,
	attr     => "count: u8",
	emit     => '. sarq $%count, %result',
	encode   => "wide opcode(0xC1) for_one(0xD1) extension(7) rm(%result) imm8(%count)",
},

ShiftRightUnsigned => {
	template => \%shift,
	emit     => ". shrq %%cl, %result",
	encode   => "wide opcode(0xD3) extension(5) rm(%result)",
},

ShiftRightUnsignedImmediate => {
	template => \%binary_immediate,
	attr     => "count: u8",
	emit     => '. shrq $%count, %result',
	encode   => "wide opcode(0xC1) for_one(0xD1) extension(5) rm(%result) imm8(%count)",
},

Divide => {
	template => \%division,
	reg_req  => { in => [ "rax", "rcx" ], out => [ "rax", "rdx" ] },
},

Remainder => {
	template => \%division,
	reg_req  => { in => [ "rax", "rcx" ], out => [ "rdx", "rax" ] },
},

# Words, leaving on overflow

CheckedAdd => {
	template => \%binary,
	op_flags => "C|F",
	state    => "exc_pinned",
	attr     => "exit: Exit",
	emit     => ". addq %right, %result\n$jump_on_overflow",
	encode   => "wide opcode(0x03) swapped(0x01) reg(%result) rm(%right); "
	          . $encode_jump_on_overflow,
},

CheckedAddImmediate => {
	template => \%binary_immediate,
	op_flags => "F",
	state    => "exc_pinned",
	attr     => "right: i32, exit: Exit",
	emit     => '. addq $%right, %result' . "\n$jump_on_overflow",
	encode   => "wide opcode(0x81) short(0x83) for_rax(0x05) extension(0) rm(%result) imm32(%right); "
	          . $encode_jump_on_overflow,
},

CheckedSubtract => {
	template => \%binary,
	op_flags => "F",
	state    => "exc_pinned",
	attr     => "exit: Exit",
	emit     => ". subq %right, %result\n$jump_on_overflow",
	encode   => "wide opcode(0x2B) swapped(0x29) reg(%result) rm(%right); "
	          . $encode_jump_on_overflow,
},

CheckedSubtractImmediate => {
	template => \%binary_immediate,
	op_flags => "F",
	state    => "exc_pinned",
	attr     => "right: i32, exit: Exit",
	emit     => '. subq $%right, %result' . "\n$jump_on_overflow",
	encode   => "wide opcode(0x81) short(0x83) for_rax(0x2D) extension(5) rm(%result) imm32(%right); "
	          . $encode_jump_on_overflow,
},

CheckedMultiply => {
	template => \%binary,
	op_flags => "C|F",
	state    => "exc_pinned",
	attr     => "exit: Exit",
	latency  => 3,
	emit     => ". imulq %right, %result\n$jump_on_overflow",
	encode   => "wide opcode(0x0FAF) reg(%result) rm(%right); "
	          . $encode_jump_on_overflow,
},

CheckedMultiplyImmediate => {
	template       => \%unary,
	op_flags       => "F",
	state          => "exc_pinned",
	attr           => "factor: i32, exit: Exit",
	latency        => 3,
	modified_flags => $status_flags,
	emit           => '. imulq $%factor, %value, %result' . "\n$jump_on_overflow",
	encode         => "wide opcode(0x69) short(0x6B) reg(%result) rm(%value) imm32(%factor); "
	                . $encode_jump_on_overflow,
},

# Floats. None commutes, because of two NaNs the left one is the result.

FloatAdd => {
	template => \%float_binary,
	emit     => ". addsd %right, %result",
	encode   => "prefix(0xF2) opcode(0x0F58) reg(%result) rm(%right)",
},

FloatSubtract => {
	template => \%float_binary,
	emit     => ". subsd %right, %result",
	encode   => "prefix(0xF2) opcode(0x0F5C) reg(%result) rm(%right)",
},

FloatMultiply => {
	template => \%float_binary,
	emit     => ". mulsd %right, %result",
	encode   => "prefix(0xF2) opcode(0x0F59) reg(%result) rm(%right)",
},

FloatDivide => {
	template => \%float_binary,
	latency  => 14,
	emit     => ". divsd %right, %result",
	encode   => "prefix(0xF2) opcode(0x0F5E) reg(%result) rm(%right)",
},

FloatEqualMask => {
	comment  => "All ones if the floats are equal, else zero.",
	template => \%float_binary,
	emit     => ". cmpeqsd %right, %result",
	encode   => "prefix(0xF2) opcode(0x0FC2) reg(%result) rm(%right) imm8(0)",
},

FloatAnd => {
	template => \%float_bitwise,
	emit     => ". andps %right, %result",
	encode   => "opcode(0x0F54) reg(%result) rm(%right)",
},

FloatXor => {
	template => \%float_bitwise,
	emit     => ". xorps %right, %result",
	encode   => "opcode(0x0F57) reg(%result) rm(%right)",
},

FloatSquareRoot => {
	template => \%float_in_place,
	latency  => 18,
	emit     => ". sqrtsd %value, %result",
	encode   => "prefix(0xF2) opcode(0x0F51) reg(%result) rm(%value)",
},

FloatToSingle => {
	comment  => "Clears its destination first, for the zeros above a single.",
	template => \%float_in_place,
	reg_req  => { in => [ "xmm" ], out => [ "xmm !in_r1" ] },
	latency  => 5,
	emit     => ". xorps %result, %result\n. cvtsd2ss %value, %result",
	encode   => "opcode(0x0F57) reg(%result) rm(%result); "
	          . "prefix(0xF2) opcode(0x0F5A) reg(%result) rm(%value)",
},

SingleToFloat => {
	template => \%float_in_place,
	latency  => 5,
	emit     => ". cvtss2sd %value, %result",
	encode   => "prefix(0xF3) opcode(0x0F5A) reg(%result) rm(%value)",
},

SingleAdd => {
	template => \%float_binary,
	emit     => ". addss %right, %result",
	encode   => "prefix(0xF3) opcode(0x0F58) reg(%result) rm(%right)",
},

SingleSubtract => {
	template => \%float_binary,
	emit     => ". subss %right, %result",
	encode   => "prefix(0xF3) opcode(0x0F5C) reg(%result) rm(%right)",
},

SingleMultiply => {
	template => \%float_binary,
	emit     => ". mulss %right, %result",
	encode   => "prefix(0xF3) opcode(0x0F59) reg(%result) rm(%right)",
},

SingleDivide => {
	template => \%float_binary,
	latency  => 11,
	emit     => ". divss %right, %result",
	encode   => "prefix(0xF3) opcode(0x0F5E) reg(%result) rm(%right)",
},

SingleSquareRoot => {
	template => \%float_in_place,
	latency  => 14,
	emit     => ". sqrtss %value, %result",
	encode   => "prefix(0xF3) opcode(0x0F51) reg(%result) rm(%value)",
},

IntToFloat => {
	comment  => "Clears its destination first, so as not to wait for what was there.",
	template => \%unary,
	reg_req  => { in => [ "gp:M" ], out => [ "xmm" ] },
	mode     => $mode_xmm,
	latency  => 5,
	emit     => ". xorps %result, %result\n. cvtsi2sdq %value, %result",
	encode   => "opcode(0x0F57) reg(%result) rm(%result); "
	          . "prefix(0xF2) wide opcode(0x0F2A) reg(%result) rm(%value)",
},

FloatToInt => {
	template => \%unary,
	reg_req  => { in => [ "xmm:M" ], out => [ "gp" ] },
	latency  => 6,
	emit     => ". cvttsd2si %value, %result",
	encode   => "prefix(0xF2) wide opcode(0x0F2C) reg(%result) rm(%value)",
},

FloatToBits => {
	template => \%unary,
	reg_req  => { in => [ "xmm" ], out => [ "gp" ] },
	latency  => 3,
	emit     => ". movq %value, %result",
	encode   => "prefix(0x66) wide opcode(0x0F7E) reg(%value) rm(%result)",
},

BitsToFloat => {
	template => \%unary,
	reg_req  => { in => [ "gp" ], out => [ "xmm" ] },
	mode     => $mode_xmm,
	latency  => 3,
	emit     => ". movq %value, %result",
	encode   => "prefix(0x66) wide opcode(0x0F6E) reg(%result) rm(%value)",
},

# Memory

LoadI8 => {
	template => \%load,
	emit     => ". movsbq %memory, %result",
	encode   => "wide opcode(0x0FBE) reg(%result) rm(%memory)",
},

LoadU8 => {
	template => \%load,
	emit     => ". movzbl %memory, %result32",
	encode   => "opcode(0x0FB6) reg(%result) rm(%memory)",
},

LoadI16 => {
	template => \%load,
	emit     => ". movswq %memory, %result",
	encode   => "wide opcode(0x0FBF) reg(%result) rm(%memory)",
},

LoadU16 => {
	template => \%load,
	emit     => ". movzwl %memory, %result32",
	encode   => "opcode(0x0FB7) reg(%result) rm(%memory)",
},

LoadI32 => {
	template => \%load,
	emit     => ". movslq %memory, %result",
	encode   => "wide opcode(0x63) reg(%result) rm(%memory)",
},

LoadU32 => {
	template => \%load,
	emit     => ". movl %memory, %result32",
	encode   => "opcode(0x8B) reg(%result) rm(%memory)",
},

LoadI64 => {
	template => \%load,
	emit     => ". movq %memory, %result",
	encode   => "wide opcode(0x8B) reg(%result) rm(%memory)",
},

LoadF32 => {
	template => \%load_float,
	emit     => ". movss %memory, %result\n. cvtss2sd %result, %result",
	encode   => "prefix(0xF3) opcode(0x0F10) reg(%result) rm(%memory); "
	          . "prefix(0xF3) opcode(0x0F5A) reg(%result) rm(%result)",
},

LoadF64 => {
	template => \%load_float,
	emit     => ". movsd %memory, %result",
	encode   => "prefix(0xF2) opcode(0x0F10) reg(%result) rm(%memory)",
},

LoadSingle => {
	template => \%load_float,
	emit     => ". movss %memory, %result",
	encode   => "prefix(0xF3) opcode(0x0F10) reg(%result) rm(%memory)",
},

Store8 => {
	template => \%store,
	emit     => ". movb %value8, %memory",
	encode   => "byte_register opcode(0x88) reg(%value) rm(%memory)",
},

Store8Immediate => {
	template => \%store_immediate,
	attr     => "address: Address, value: i8",
	emit     => '. movb $%value, %memory',
	encode   => "opcode(0xC6) extension(0) rm(%memory) imm8(%value)",
},

Store16 => {
	template => \%store,
	emit     => ". movw %value16, %memory",
	encode   => "prefix(0x66) opcode(0x89) reg(%value) rm(%memory)",
},

Store16Immediate => {
	template => \%store_immediate,
	attr     => "address: Address, value: i16",
	emit     => '. movw $%value, %memory',
	encode   => "prefix(0x66) opcode(0xC7) extension(0) rm(%memory) imm16(%value)",
},

Store32 => {
	template => \%store,
	emit     => ". movl %value32, %memory",
	encode   => "opcode(0x89) reg(%value) rm(%memory)",
},

Store32Immediate => {
	template => \%store_immediate,
	emit     => '. movl $%value, %memory',
	encode   => "opcode(0xC7) extension(0) rm(%memory) imm32(%value)",
},

Store64 => {
	template => \%store,
	emit     => ". movq %value, %memory",
	encode   => "wide opcode(0x89) reg(%value) rm(%memory)",
},

Store64Immediate => {
	template => \%store_immediate,
	emit     => '. movq $%value, %memory',
	encode   => "wide opcode(0xC7) extension(0) rm(%memory) imm32(%value)",
},

StoreF32 => {
	comment  => "Stores a single.",
	template => \%store,
	reg_req  => { in => [ "gp", "gp", "xmm" ] },
	emit     => ". movss %value, %memory",
	encode   => "prefix(0xF3) opcode(0x0F11) reg(%value) rm(%memory)",
},

StoreF64 => {
	template => \%store,
	reg_req  => { in => [ "gp", "gp", "xmm" ] },
	emit     => ". movsd %value, %memory",
	encode   => "prefix(0xF2) opcode(0x0F11) reg(%value) rm(%memory)",
},

AddToMemory => {
	template       => \%store_immediate,
	modified_flags => $status_flags,
	emit           => '. addq $%value, %memory',
	encode         => "wide opcode(0x81) short(0x83) extension(0) rm(%memory) imm32(%value)",
},

# Setting the flags

Compare => {
	template => \%compare,
	emit     => ". cmpq %right, %left",
	encode   => "wide opcode(0x3B) swapped(0x39) reg(%left) rm(%right)",
},

CompareImmediate => {
	template => \%compare_immediate,
	emit     => '. cmpq $%right, %left',
	encode   => "wide opcode(0x81) short(0x83) for_rax(0x3D) extension(7) rm(%left) imm32(%right)",
},

Test => {
	template => \%compare,
	emit     => ". testq %left, %right",
	encode   => "wide opcode(0x85) reg(%left) rm(%right)",
},

TestImmediate => {
	template => \%compare_immediate,
	emit     => '. testq $%right, %left',
	encode   => "wide opcode(0xF7) for_rax(0xA9) extension(0) rm(%left) imm32(%right)",
},

FloatCompare => {
	template => \%compare,
	reg_req  => { in => [ "xmm", "xmm:M" ], out => [ "flags" ] },
	emit     => ". ucomisd %right, %left",
	encode   => "prefix(0x66) opcode(0x0F2E) reg(%left) rm(%right)",
},

SingleCompare => {
	template => \%compare,
	reg_req  => { in => [ "xmm", "xmm:M" ], out => [ "flags" ] },
	emit     => ". ucomiss %right, %left",
	encode   => "opcode(0x0F2E) reg(%left) rm(%right)",
},

CompareMemory => {
	template => \%compare_memory,
	reg_req  => { in => [ "gp", "gp", "gp" ], out => [ "flags" ] },
	ins      => [ "base", "index", "right" ],
	attr     => "address: Address",
	emit     => ". cmpq %right, %memory",
	encode   => "wide opcode(0x39) reg(%right) rm(%memory)",
},

CompareMemory8Immediate => {
	template => \%compare_memory,
	attr     => "address: Address, right: i8",
	emit     => '. cmpb $%right, %memory',
	encode   => "opcode(0x80) extension(7) rm(%memory) imm8(%right)",
},

CompareMemory32Immediate => {
	template => \%compare_memory,
	emit     => '. cmpl $%right, %memory',
	encode   => "opcode(0x81) short(0x83) extension(7) rm(%memory) imm32(%right)",
},

CompareMemory64Immediate => {
	template => \%compare_memory,
	emit     => '. cmpq $%right, %memory',
	encode   => "wide opcode(0x81) short(0x83) extension(7) rm(%memory) imm32(%right)",
},

TestMemory8Immediate => {
	template => \%compare_memory,
	attr     => "address: Address, right: u8",
	emit     => '. testb $%right, %memory',
	encode   => "opcode(0xF6) extension(0) rm(%memory) imm8(%right)",
},

# Reading the flags. The emitter composes the nodes that have no `emit` from jumps and moves.

Set => {
	comment => "Sets the low byte of a zero, which is made before the comparison.",
	reg_req => { in => [ "flags", "gp" ], out => [ "in_r2" ] },
	ins     => [ "flags", "zero" ],
	outs    => [ "result" ],
	mode    => $mode_gp,
	attr    => "condition: Condition",
	emit    => ". set%condition %result8",
	encode  => "byte_register opcode(0x0F90) condition(%condition) extension(0) rm(%result)",
},

Select => {
	template => \%select,
	reg_req  => { in => [ "flags", "gp", "gp:M" ], out => [ "in_r2" ] },
	mode     => $mode_gp,
	emit     => ". cmov%condition %value, %result",
	encode   => "wide opcode(0x0F40) condition(%condition) reg(%result) rm(%value)",
},

SelectByJump => {
	template => \%select,
	reg_req  => { in => [ "flags", "gp", "gp:M" ], out => [ "in_r2" ] },
	mode     => $mode_gp,
	attr     => "outcome: Outcome",
},
FloatSelect => {
	template => \%select,
	reg_req  => { in => [ "flags", "xmm", "xmm:M" ], out => [ "in_r2" ] },
	mode     => $mode_xmm,
	attr     => "outcome: Outcome",
},

Fence => {
	comment => "Later instructions wait until all earlier ones are complete.",
	state   => "pinned",
	emit    => ". lfence",
	encode  => "opcode(0x0FAE) imm8(0xE8)",
},
Branch => {
	op_flags => "X|Y",
	state    => "pinned",
	reg_req  => { in => [ "flags" ] },
	ins      => [ "flags" ],
	attr     => "outcome: Outcome, hint: Hint",
},

ExitIf => {
	op_flags => "F",
	state    => "pinned",
	reg_req  => { in => [ "flags" ] },
	ins      => [ "flags" ],
	attr     => "outcome: Outcome, exit: Exit",
},

CallIf => {
	template => \%call_if,
	attr     => "outcome: Outcome, descriptor: &'static CallDescriptor",
},

CheckedCallIf => {
	template => \%call_if,
	op_flags => "F",
	attr     => "outcome: Outcome, descriptor: &'static CallDescriptor, exit: Exit",
},

# Constants and moves

Zero => {
	template       => \%late_constant,
	modified_flags => $status_flags,
	emit           => ". xorl %result32, %result32",
	encode         => "opcode(0x31) reg(%result) rm(%result)",
},

Constant32 => {
	template => \%late_constant,
	attr     => "bits: u32",
	emit     => '. movl $%bits, %result32',
	encode   => "opcode(0xB8) plus_register(%result) imm32(%bits)",
},

SignedConstant32 => {
	template => \%late_constant,
	attr     => "bits: i32",
	emit     => '. movq $%bits, %result',
	encode   => "wide opcode(0xC7) extension(0) rm(%result) imm32(%bits)",
},

Constant64 => {
	template => \%late_constant,
	attr     => "bits: i64",
	emit     => '. movabsq $%bits, %result',
	encode   => "wide opcode(0xB8) plus_register(%result) imm64(%bits)",
},

Move => {
	template => \%late_move,
	reg_req  => { in => [ "gp:M" ], out => [ "gp" ] },
	mode     => $mode_gp,
	emit     => ". movq %value, %result",
	encode   => "wide opcode(0x8B) swapped(0x89) reg(%result) rm(%value)",
},

FloatMove => {
	comment  => "Copies the whole register, so as not to wait for its old upper half.",
	template => \%late_move,
	reg_req  => { in => [ "xmm" ], out => [ "xmm" ] },
	mode     => $mode_xmm,
	emit     => ". movaps %value, %result",
	encode   => "opcode(0x0F28) reg(%result) rm(%value)",
},

FloatReload => {
	template => \%late_move,
	reg_req  => { in => [ "xmm:M" ], out => [ "xmm" ] },
	mode     => $mode_xmm,
	emit     => ". movsd %value, %result",
	encode   => "prefix(0xF2) opcode(0x0F10) reg(%result) rm(%value)",
},

Push => {
	template => \%late,
	reg_req  => { in => [ "gp" ] },
	ins      => [ "value" ],
	emit     => ". pushq %value",
	encode   => "opcode(0x50) plus_register(%value)",
},

PushMemory => {
	template => \%late,
	reg_req  => { in => [ "gp:M" ] },
	ins      => [ "value" ],
	emit     => ". pushq %value",
	encode   => "opcode(0xFF) for_register(0x50) extension(6) rm(%value)",
},

PushImmediate => {
	template => \%late,
	attr     => "value: i32",
	emit     => '. pushq $%value',
	encode   => "opcode(0x68) short(0x6A) imm32(%value)",
},

Pop => {
	template => \%late_constant,
	emit     => ". popq %result",
	encode   => "opcode(0x58) plus_register(%result)",
},

PopMemory => {
	template => \%late,
	reg_req  => { in => [ "gp:M" ] },
	ins      => [ "place" ],
	emit     => ". popq %place",
	encode   => "opcode(0x8F) for_register(0x58) extension(0) rm(%place)",
},

# Transfers of control

Jump => {
	template => \%late,
	emit     => ". jmp %label",
	encode   => "opcode(0xE9) short(0xEB) target(%label)",
},

JumpIf => {
	template => \%late,
	attr     => "condition: Condition",
	emit     => ". j%condition %label",
	encode   => "opcode(0x0F80) short(0x70) condition(%condition) target(%label)",
},

Call => {
	template => \%late,
	reg_req  => { in => [ "gp:M" ] },
	ins      => [ "callee" ],
	emit     => ". call *%callee",
	encode   => "opcode(0xFF) extension(2) rm(%callee)",
},

JumpIndirect => {
	template => \%late,
	reg_req  => { in => [ "gp:M" ] },
	ins      => [ "destination" ],
	emit     => ". jmp *%destination",
	encode   => "opcode(0xFF) extension(4) rm(%destination)",
},
LabelAddress => {
	template => \%late_constant,
	emit     => ". leaq %labelled, %result",
	encode   => "wide opcode(0x8D) reg(%result) rm(%labelled)",
},
Undefined => {
	template => \%late,
	emit     => ". ud2",
	encode   => "opcode(0x0F0B)",
},
CallLabel => {
	template => \%late,
	emit     => ". call %label",
	encode   => "opcode(0xE8) target(%label)",
},

Return => {
	template => \%late,
	emit     => ". ret",
	encode   => "opcode(0xC3)",
},

ReturnAndPop => {
	template => \%late,
	attr     => "bytes: u16",
	emit     => '. ret $%bytes',
	encode   => "opcode(0xC2) imm16(%bytes)",
},

# Vectors of 16 bytes, with SSE2. From here on a node has the name of its instruction.

Paddd => {
	template => \%sse_binary,
	emit     => ". paddd %right, %result",
	encode   => "prefix(0x66) opcode(0x0FFE) reg(%result) rm(%right)",
},

Paddq => {
	template => \%sse_binary,
	emit     => ". paddq %right, %result",
	encode   => "prefix(0x66) opcode(0x0FD4) reg(%result) rm(%right)",
},

Psubd => {
	template => \%sse_binary,
	emit     => ". psubd %right, %result",
	encode   => "prefix(0x66) opcode(0x0FFA) reg(%result) rm(%right)",
},

Psubq => {
	template => \%sse_binary,
	emit     => ". psubq %right, %result",
	encode   => "prefix(0x66) opcode(0x0FFB) reg(%result) rm(%right)",
},

Pmuludq => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". pmuludq %right, %result",
	encode   => "prefix(0x66) opcode(0x0FF4) reg(%result) rm(%right)",
},

Pand => {
	template => \%sse_binary,
	emit     => ". pand %right, %result",
	encode   => "prefix(0x66) opcode(0x0FDB) reg(%result) rm(%right)",
},

Pandn => {
	template => \%sse_binary,
	emit     => ". pandn %right, %result",
	encode   => "prefix(0x66) opcode(0x0FDF) reg(%result) rm(%right)",
},

Por => {
	template => \%sse_binary,
	emit     => ". por %right, %result",
	encode   => "prefix(0x66) opcode(0x0FEB) reg(%result) rm(%right)",
},

Pxor => {
	template => \%sse_binary,
	emit     => ". pxor %right, %result",
	encode   => "prefix(0x66) opcode(0x0FEF) reg(%result) rm(%right)",
},

Pcmpeqd => {
	template => \%sse_binary,
	emit     => ". pcmpeqd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F76) reg(%result) rm(%right)",
},

Pcmpgtd => {
	template => \%sse_binary,
	emit     => ". pcmpgtd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F66) reg(%result) rm(%right)",
},

Packssdw => {
	template => \%sse_binary,
	emit     => ". packssdw %right, %result",
	encode   => "prefix(0x66) opcode(0x0F6B) reg(%result) rm(%right)",
},

Packuswb => {
	template => \%sse_binary,
	emit     => ". packuswb %right, %result",
	encode   => "prefix(0x66) opcode(0x0F67) reg(%result) rm(%right)",
},

Punpcklbw => {
	template => \%sse_binary,
	emit     => ". punpcklbw %right, %result",
	encode   => "prefix(0x66) opcode(0x0F60) reg(%result) rm(%right)",
},

Punpcklwd => {
	template => \%sse_binary,
	emit     => ". punpcklwd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F61) reg(%result) rm(%right)",
},

Punpckldq => {
	template => \%sse_binary,
	emit     => ". punpckldq %right, %result",
	encode   => "prefix(0x66) opcode(0x0F62) reg(%result) rm(%right)",
},

Addps => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". addps %right, %result",
	encode   => "opcode(0x0F58) reg(%result) rm(%right)",
},

Addpd => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". addpd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F58) reg(%result) rm(%right)",
},

Subps => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". subps %right, %result",
	encode   => "opcode(0x0F5C) reg(%result) rm(%right)",
},

Subpd => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". subpd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F5C) reg(%result) rm(%right)",
},

Mulps => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". mulps %right, %result",
	encode   => "opcode(0x0F59) reg(%result) rm(%right)",
},

Mulpd => {
	template => \%sse_binary,
	latency  => 4,
	emit     => ". mulpd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F59) reg(%result) rm(%right)",
},

Divps => {
	template => \%sse_binary,
	latency  => 14,
	emit     => ". divps %right, %result",
	encode   => "opcode(0x0F5E) reg(%result) rm(%right)",
},

Divpd => {
	template => \%sse_binary,
	latency  => 14,
	emit     => ". divpd %right, %result",
	encode   => "prefix(0x66) opcode(0x0F5E) reg(%result) rm(%right)",
},

Cmpps => {
	template => \%sse_binary,
	attr     => "test: u8",
	emit     => '. cmpps $%test, %right, %result',
	encode   => "opcode(0x0FC2) reg(%result) rm(%right) imm8(%test)",
},

Cmppd => {
	template => \%sse_binary,
	attr     => "test: u8",
	emit     => '. cmppd $%test, %right, %result',
	encode   => "prefix(0x66) opcode(0x0FC2) reg(%result) rm(%right) imm8(%test)",
},

Pslld => {
	template => \%sse_shift,
	emit     => '. pslld $%count, %result',
	encode   => "prefix(0x66) opcode(0x0F72) extension(6) rm(%result) imm8(%count)",
},

Psllq => {
	template => \%sse_shift,
	emit     => '. psllq $%count, %result',
	encode   => "prefix(0x66) opcode(0x0F73) extension(6) rm(%result) imm8(%count)",
},

Psrld => {
	template => \%sse_shift,
	emit     => '. psrld $%count, %result',
	encode   => "prefix(0x66) opcode(0x0F72) extension(2) rm(%result) imm8(%count)",
},

Psrlq => {
	template => \%sse_shift,
	emit     => '. psrlq $%count, %result',
	encode   => "prefix(0x66) opcode(0x0F73) extension(2) rm(%result) imm8(%count)",
},

Psrad => {
	template => \%sse_shift,
	emit     => '. psrad $%count, %result',
	encode   => "prefix(0x66) opcode(0x0F72) extension(4) rm(%result) imm8(%count)",
},

Sqrtps => {
	template => \%vector_unary,
	latency  => 14,
	emit     => ". sqrtps %value, %result",
	encode   => "opcode(0x0F51) reg(%result) rm(%value)",
},

Sqrtpd => {
	template => \%vector_unary,
	latency  => 18,
	emit     => ". sqrtpd %value, %result",
	encode   => "prefix(0x66) opcode(0x0F51) reg(%result) rm(%value)",
},

Cvtps2pd => {
	template => \%vector_unary,
	latency  => 5,
	emit     => ". cvtps2pd %value, %result",
	encode   => "opcode(0x0F5A) reg(%result) rm(%value)",
},

Cvtpd2ps => {
	template => \%vector_unary,
	latency  => 5,
	emit     => ". cvtpd2ps %value, %result",
	encode   => "prefix(0x66) opcode(0x0F5A) reg(%result) rm(%value)",
},

Cvttpd2dq => {
	template => \%vector_unary,
	latency  => 5,
	emit     => ". cvttpd2dq %value, %result",
	encode   => "prefix(0x66) opcode(0x0FE6) reg(%result) rm(%value)",
},

Pshufd => {
	template => \%vector_unary,
	attr     => "order: u8",
	emit     => '. pshufd $%order, %value, %result',
	encode   => "prefix(0x66) opcode(0x0F70) reg(%result) rm(%value) imm8(%order)",
},

Pmovmskb => {
	template => \%out_of_vector,
	state    => "floats",
	emit     => ". pmovmskb %value, %result32",
	encode   => "prefix(0x66) opcode(0x0FD7) reg(%result) rm(%value)",
},

MovqIn => {
	template => \%into_vector,
	emit     => ". movq %value, %result",
	encode   => "prefix(0x66) wide opcode(0x0F6E) reg(%result) rm(%value)",
},

MovqOut => {
	template => \%out_of_vector,
	emit     => ". movq %value, %result",
	encode   => "prefix(0x66) wide opcode(0x0F7E) reg(%value) rm(%result)",
},

MovupsLoad => {
	template => \%load_vector,
	emit     => ". movups %memory, %result",
	encode   => "opcode(0x0F10) reg(%result) rm(%memory)",
},

MovupsStore => {
	template => \%store_vector,
	emit     => ". movups %value, %memory",
	encode   => "opcode(0x0F11) reg(%value) rm(%memory)",
},

# Vectors of 32 bytes, with AVX2

Vpaddd => {
	template => \%avx_binary,
	emit     => ". vpaddd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FFE) reg(%result) third(%left) rm(%right)",
},

Vpaddq => {
	template => \%avx_binary,
	emit     => ". vpaddq %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FD4) reg(%result) third(%left) rm(%right)",
},

Vpsubd => {
	template => \%avx_binary,
	emit     => ". vpsubd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FFA) reg(%result) third(%left) rm(%right)",
},

Vpsubq => {
	template => \%avx_binary,
	emit     => ". vpsubq %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FFB) reg(%result) third(%left) rm(%right)",
},

Vpmuludq => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vpmuludq %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FF4) reg(%result) third(%left) rm(%right)",
},

Vpand => {
	template => \%avx_binary,
	emit     => ". vpand %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FDB) reg(%result) third(%left) rm(%right)",
},

Vpandn => {
	template => \%avx_binary,
	emit     => ". vpandn %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FDF) reg(%result) third(%left) rm(%right)",
},

Vpor => {
	template => \%avx_binary,
	emit     => ". vpor %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FEB) reg(%result) third(%left) rm(%right)",
},

Vpxor => {
	template => \%avx_binary,
	emit     => ". vpxor %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0FEF) reg(%result) third(%left) rm(%right)",
},

Vpcmpeqd => {
	template => \%avx_binary,
	emit     => ". vpcmpeqd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F76) reg(%result) third(%left) rm(%right)",
},

Vpcmpgtd => {
	template => \%avx_binary,
	emit     => ". vpcmpgtd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F66) reg(%result) third(%left) rm(%right)",
},

Vpackssdw => {
	template => \%avx_binary,
	emit     => ". vpackssdw %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F6B) reg(%result) third(%left) rm(%right)",
},

Vpackuswb => {
	template => \%avx_binary,
	emit     => ". vpackuswb %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F67) reg(%result) third(%left) rm(%right)",
},

Vpmulld => {
	template => \%avx_binary,
	latency  => 6,
	emit     => ". vpmulld %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3840) reg(%result) third(%left) rm(%right)",
},

Vpcmpeqq => {
	template => \%avx_binary,
	emit     => ". vpcmpeqq %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3829) reg(%result) third(%left) rm(%right)",
},

Vpcmpgtq => {
	template => \%avx_binary,
	emit     => ". vpcmpgtq %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3837) reg(%result) third(%left) rm(%right)",
},

Vaddps => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vaddps %right_y, %left_y, %result_y",
	encode   => "vex256 opcode(0x0F58) reg(%result) third(%left) rm(%right)",
},

Vaddpd => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vaddpd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F58) reg(%result) third(%left) rm(%right)",
},

Vsubps => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vsubps %right_y, %left_y, %result_y",
	encode   => "vex256 opcode(0x0F5C) reg(%result) third(%left) rm(%right)",
},

Vsubpd => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vsubpd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F5C) reg(%result) third(%left) rm(%right)",
},

Vmulps => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vmulps %right_y, %left_y, %result_y",
	encode   => "vex256 opcode(0x0F59) reg(%result) third(%left) rm(%right)",
},

Vmulpd => {
	template => \%avx_binary,
	latency  => 4,
	emit     => ". vmulpd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F59) reg(%result) third(%left) rm(%right)",
},

Vdivps => {
	template => \%avx_binary,
	latency  => 14,
	emit     => ". vdivps %right_y, %left_y, %result_y",
	encode   => "vex256 opcode(0x0F5E) reg(%result) third(%left) rm(%right)",
},

Vdivpd => {
	template => \%avx_binary,
	latency  => 14,
	emit     => ". vdivpd %right_y, %left_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F5E) reg(%result) third(%left) rm(%right)",
},

Vcmpps => {
	template => \%avx_binary,
	attr     => "test: u8",
	emit     => '. vcmpps $%test, %right_y, %left_y, %result_y',
	encode   => "vex256 opcode(0x0FC2) reg(%result) third(%left) rm(%right) imm8(%test)",
},

Vcmppd => {
	template => \%avx_binary,
	attr     => "test: u8",
	emit     => '. vcmppd $%test, %right_y, %left_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0FC2) reg(%result) third(%left) rm(%right) imm8(%test)",
},

Vpslld => {
	template => \%vector_unary,
	attr     => "count: u8",
	emit     => '. vpslld $%count, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0F72) extension(6) third(%result) rm(%value) imm8(%count)",
},

Vpsllq => {
	template => \%vector_unary,
	attr     => "count: u8",
	emit     => '. vpsllq $%count, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0F73) extension(6) third(%result) rm(%value) imm8(%count)",
},

Vpsrld => {
	template => \%vector_unary,
	attr     => "count: u8",
	emit     => '. vpsrld $%count, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0F72) extension(2) third(%result) rm(%value) imm8(%count)",
},

Vpsrlq => {
	template => \%vector_unary,
	attr     => "count: u8",
	emit     => '. vpsrlq $%count, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0F73) extension(2) third(%result) rm(%value) imm8(%count)",
},

Vpsrad => {
	template => \%vector_unary,
	attr     => "count: u8",
	emit     => '. vpsrad $%count, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0F72) extension(4) third(%result) rm(%value) imm8(%count)",
},

Vsqrtps => {
	template => \%vector_unary,
	latency  => 14,
	emit     => ". vsqrtps %value_y, %result_y",
	encode   => "vex256 opcode(0x0F51) reg(%result) rm(%value)",
},

Vsqrtpd => {
	template => \%vector_unary,
	latency  => 18,
	emit     => ". vsqrtpd %value_y, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x0F51) reg(%result) rm(%value)",
},

Vcvtps2pd => {
	template => \%vector_unary,
	latency  => 5,
	emit     => ". vcvtps2pd %value, %result_y",
	encode   => "vex256 opcode(0x0F5A) reg(%result) rm(%value)",
},

Vcvtpd2ps => {
	template => \%vector_unary,
	latency  => 5,
	emit     => ". vcvtpd2ps %value_y, %result",
	encode   => "vex256 prefix(0x66) opcode(0x0F5A) reg(%result) rm(%value)",
},

Vcvttpd2dq => {
	template => \%vector_unary,
	latency  => 5,
	emit     => ". vcvttpd2dq %value_y, %result",
	encode   => "vex256 prefix(0x66) opcode(0x0FE6) reg(%result) rm(%value)",
},

Vpmovzxbd => {
	template => \%vector_unary,
	latency  => 3,
	emit     => ". vpmovzxbd %value, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3831) reg(%result) rm(%value)",
},

Vpmovzxdq => {
	template => \%vector_unary,
	latency  => 3,
	emit     => ". vpmovzxdq %value, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3835) reg(%result) rm(%value)",
},

Vpbroadcastd => {
	template => \%vector_unary,
	latency  => 3,
	emit     => ". vpbroadcastd %value, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3858) reg(%result) rm(%value)",
},

Vpbroadcastq => {
	template => \%vector_unary,
	latency  => 3,
	emit     => ". vpbroadcastq %value, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3859) reg(%result) rm(%value)",
},

Vpshufd => {
	template => \%vector_unary,
	attr     => "order: u8",
	emit     => '. vpshufd $%order, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) opcode(0x0F70) reg(%result) rm(%value) imm8(%order)",
},

Vpermq => {
	template => \%vector_unary,
	attr     => "order: u8",
	latency  => 4,
	emit     => '. vpermq $%order, %value_y, %result_y',
	encode   => "vex256 prefix(0x66) wide opcode(0x3A00) reg(%result) rm(%value) imm8(%order)",
},

Vptest => {
	template => \%compare,
	reg_req  => { in => [ "xmm", "xmm:M" ], out => [ "flags" ] },
	emit     => ". vptest %right_y, %left_y",
	encode   => "vex256 prefix(0x66) opcode(0x3817) reg(%left) rm(%right)",
},

VmovqIn => {
	template => \%into_vector,
	emit     => ". vmovq %value, %result",
	encode   => "vex128 prefix(0x66) wide opcode(0x0F6E) reg(%result) rm(%value)",
},

VmovqOut => {
	template => \%out_of_vector,
	emit     => ". vmovq %value, %result",
	encode   => "vex128 prefix(0x66) wide opcode(0x0F7E) reg(%value) rm(%result)",
},

VpmovzxbdLoad => {
	template => \%load_vector,
	emit     => ". vpmovzxbd %memory, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3831) reg(%result) rm(%memory)",
},

VpmovzxbqLoad => {
	template => \%load_vector,
	emit     => ". vpmovzxbq %memory, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3832) reg(%result) rm(%memory)",
},

VpmovzxwdLoad => {
	template => \%load_vector,
	emit     => ". vpmovzxwd %memory, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3833) reg(%result) rm(%memory)",
},

VpmovzxwqLoad => {
	template => \%load_vector,
	emit     => ". vpmovzxwq %memory, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3834) reg(%result) rm(%memory)",
},

VpmovzxdqLoad => {
	template => \%load_vector,
	emit     => ". vpmovzxdq %memory, %result_y",
	encode   => "vex256 prefix(0x66) opcode(0x3835) reg(%result) rm(%memory)",
},

VmovupsLoad => {
	template => \%load_vector,
	emit     => ". vmovups %memory, %result_y",
	encode   => "vex256 opcode(0x0F10) reg(%result) rm(%memory)",
},

VmovupsStore => {
	template => \%store_vector,
	emit     => ". vmovups %value_y, %memory",
	encode   => "vex256 opcode(0x0F11) reg(%value) rm(%memory)",
},

VmovupsStoreHalf => {
	template => \%store_vector,
	emit     => ". vmovups %value, %memory",
	encode   => "vex128 opcode(0x0F11) reg(%value) rm(%memory)",
},

Vmovaps => {
	template => \%late_move,
	reg_req  => { in => [ "xmm" ], out => [ "xmm" ] },
	mode     => $mode_lanes,
	emit     => ". vmovaps %value_y, %result_y",
	encode   => "vex256 opcode(0x0F28) swapped(0x29) reg(%result) rm(%value)",
},

Vzeroupper => {
	comment  => "Until this has run, some processors make each instruction of SSE2 wait.",
	template => \%late,
	emit     => ". vzeroupper",
	encode   => "vex128 opcode(0x0F77)",
},

);
