//! A frame state with its values filled in: what a language receives when native code gives up.

/// One input of a frame state.
#[derive(Clone, Debug, PartialEq)]
pub enum Captured {
    /// A word.
    Word(i64),
    /// A float.
    Float(f64),
    /// A StateValues.
    List(Vec<Captured>),
    /// An ObjectState.
    Object {
        /// Equal ids are one object.
        id: u32,
        /// What to build.
        shape: u16,
        /// What to build it from.
        fields: Vec<Captured>,
    },
}

/// A FrameState.
#[derive(Clone, Debug, PartialEq)]
pub struct CapturedFrame {
    /// Where to resume.
    pub id: u32,
    /// The slots that hold arguments.
    pub parameters: Captured,
    /// The other variables.
    pub locals: Captured,
    /// The operand stack.
    pub stack: Captured,
    /// Whatever else the language needs.
    pub context: Captured,
    /// The running function.
    pub closure: Captured,
    /// The frame into which this one was inlined.
    pub caller: Option<Box<CapturedFrame>>,
}
