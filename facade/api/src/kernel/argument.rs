//! What can be an argument, and checking it against the kernel's signature.

use std::any::TypeId;
use std::marker::PhantomData;

use bytemuck::Pod;
use wgcl_shaders::{Access as Qualifier, ArgInfo, ArgKind, Scalar};

use super::{Stored, is_local_pointer};
use crate::memory::Memory;
use crate::{Access, Buffer, ChannelOrder, Context, Image, Kernel, Pointer, Result, Sampler};

/// An argument with no Rust type.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Value<'a> {
    Bytes(&'a [u8]),
    Null,
    Local(u64),
    Buffer(&'a Memory),
    Pointer(u64),
    Image(&'a Image),
    Sampler(Sampler),
}

/// A kernel's argument: a number, an array of numbers for a vector, a [`&Buffer`](Buffer), a [`Pointer`],
/// an [`&Image`](Image), a
/// [`Sampler`], [`Local`] memory, [`Null`], or any plain data [`ByValue`].
///
/// A buffer of numbers must have the pointer's scalar type, except that one of `u8` suits any pointer;
/// [`Buffer::cast`] changes the type. `half` is passed as `u16`, and a vector of three as an array of four.
/// Only wgcl implements this trait.
pub trait Argument {
    #[doc(hidden)]
    fn value(&self) -> Value<'_>;

    /// Whether the Rust type matches, beyond what is checked of every value.
    #[doc(hidden)]
    fn suits(&self, _kind: &ArgKind) -> bool {
        true
    }
}

/// A tuple of up to 24 [`Argument`]s. Only wgcl implements this trait.
pub trait Arguments {
    #[doc(hidden)]
    const COUNT: usize;

    #[doc(hidden)]
    fn set(self, kernel: &Kernel) -> Result<()>;
}

/// Local memory for a number of elements, as the argument for a `local` pointer.
#[derive(Clone, Copy, Debug)]
pub struct Local<T>(usize, PhantomData<T>);

impl<T> Local<T> {
    /// Room for `len` elements in each work-group.
    pub fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

/// A null pointer, as an argument.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// A struct or any other plain data, as an argument. Only its size is checked.
#[derive(Clone, Copy, Debug)]
pub struct ByValue<T>(pub T);

macro_rules! numbers {
    ($($rust:ty => $scalar:ident $(| $also:ident)?,)*) => {
        $(
            impl Argument for $rust {
                fn value(&self) -> Value<'_> {
                    Value::Bytes(bytemuck::bytes_of(self))
                }

                fn suits(&self, kind: &ArgKind) -> bool {
                    matches!(kind, ArgKind::Value { scalar: Scalar::$scalar $(| Scalar::$also)?, lanes: 1 })
                }
            }

            impl<const N: usize> Argument for [$rust; N] {
                fn value(&self) -> Value<'_> {
                    Value::Bytes(bytemuck::cast_slice(self))
                }

                fn suits(&self, kind: &ArgKind) -> bool {
                    matches!(*kind, ArgKind::Value { scalar: Scalar::$scalar $(| Scalar::$also)?, lanes }
                        if N == usize::from(lanes.next_power_of_two()))
                }
            }
        )*

        /// Whether `T` is `scalar`, if it is a number at all.
        fn is_scalar<T: 'static>(scalar: Scalar) -> Option<bool> {
            $(if TypeId::of::<T>() == TypeId::of::<$rust>() {
                return Some(matches!(scalar, Scalar::$scalar $(| Scalar::$also)?));
            })*
            None
        }
    };
}

numbers! {
    i8 => Char,
    u8 => Uchar,
    i16 => Short,
    u16 => Ushort | Half,
    i32 => Int,
    u32 => Uint,
    i64 => Long,
    u64 => Ulong,
    f32 => Float,
    f64 => Double,
}

impl<T: Pod> Argument for &Buffer<T> {
    fn value(&self) -> Value<'_> {
        Value::Buffer(self.memory())
    }

    fn suits(&self, kind: &ArgKind) -> bool {
        let &ArgKind::Pointer { element, element_size, .. } = kind else { return false };
        let size = size_of::<T>() as u32;
        let tiles = size.is_multiple_of(element_size) || element_size.is_multiple_of(size);
        TypeId::of::<T>() == TypeId::of::<u8>()
            || element.and_then(|(scalar, _)| is_scalar::<T>(scalar)).unwrap_or(tiles)
    }
}

impl Argument for Pointer {
    fn value(&self) -> Value<'_> {
        Value::Pointer(self.0)
    }
}

impl Argument for &Image {
    fn value(&self) -> Value<'_> {
        Value::Image(self)
    }
}

impl Argument for Sampler {
    fn value(&self) -> Value<'_> {
        Value::Sampler(*self)
    }
}

impl<T> Argument for Local<T> {
    fn value(&self) -> Value<'_> {
        Value::Local((self.0 as u64).saturating_mul(size_of::<T>() as u64))
    }
}

impl Argument for Null {
    fn value(&self) -> Value<'_> {
        Value::Null
    }
}

impl<T: Pod> Argument for ByValue<T> {
    fn value(&self) -> Value<'_> {
        Value::Bytes(bytemuck::bytes_of(&self.0))
    }
}

macro_rules! tuples {
    () => {
        impl Arguments for () {
            const COUNT: usize = 0;

            fn set(self, _: &Kernel) -> Result<()> {
                Ok(())
            }
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<$first: Argument, $($rest: Argument),*> Arguments for ($first, $($rest,)*) {
            const COUNT: usize = 1 + <($($rest,)*)>::COUNT;

            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn set(self, kernel: &Kernel) -> Result<()> {
                let ($first, $($rest,)*) = self;
                kernel.set_arg(kernel.info().args.len() - Self::COUNT, $first)?;
                ($($rest,)*).set(kernel)
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);

pub(super) fn check(context: &Context, info: &ArgInfo, value: Value) -> Result<Stored> {
    let type_name = &info.type_name;
    let bytes = |bytes: &[u8], size: usize| {
        let given = bytes.len();
        ensure!(given == size, INVALID_ARG_SIZE, "a {type_name} has {size} bytes, but {given} were given");
        Ok(Stored::Bytes(bytes.into()))
    };
    let bind = |memory: &Memory| {
        ensure!(memory.context() == context, INVALID_MEM_OBJECT, "the memory object belongs to another context");
        let offset = memory.offset;
        ensure!(
            offset.is_multiple_of(16),
            MISALIGNED_SUB_BUFFER_OFFSET,
            "it starts at byte {offset}, no multiple of 16"
        );
        Ok(memory.bind())
    };
    match (&info.kind, value) {
        (&ArgKind::Value { scalar, lanes }, Value::Bytes(given)) => {
            bytes(given, scalar.bytes() as usize * usize::from(lanes.next_power_of_two()))
        }
        (&ArgKind::Struct { size, .. }, Value::Bytes(given)) => bytes(given, size as usize),
        (kind, Value::Local(0)) if is_local_pointer(kind) => Ok(Stored::Null),
        (kind, Value::Local(size)) if is_local_pointer(kind) => Ok(Stored::Local(size)),
        (kind, _) if is_local_pointer(kind) => Err(error!(INVALID_ARG_VALUE, "a local pointer takes only a size")),
        (ArgKind::Pointer { .. }, Value::Null | Value::Pointer(0)) => Ok(Stored::Null),
        (ArgKind::Pointer { .. }, Value::Pointer(address)) => Ok(Stored::Pointer(address)),
        // A buffer in shared memory is no more than a pointer, and the rest of its allocation is within reach.
        (ArgKind::Pointer { .. }, Value::Buffer(memory))
            if memory.residence().is_some() && memory.context() == context =>
        {
            Ok(Stored::Pointer(memory.address()))
        }
        (ArgKind::Pointer { .. }, Value::Buffer(memory)) => Ok(Stored::Memory(bind(memory)?, None)),
        (&ArgKind::Image { kind, access }, Value::Image(image)) => {
            ensure!(
                image.shape().kind() == kind.without_depth(),
                INVALID_ARG_VALUE,
                "a {type_name} cannot be {:?}",
                image.shape()
            );
            let order = image.format().order();
            ensure!(
                kind == kind.without_depth() || order == ChannelOrder::Depth,
                INVALID_ARG_VALUE,
                "a {type_name} cannot have {order:?} channels"
            );
            let bound = bind(image.memory())?;
            let clash = matches!(
                (access, bound.access),
                (Qualifier::ReadOnly, Access::WriteOnly) | (Qualifier::WriteOnly, Access::ReadOnly)
            );
            ensure!(!clash, INVALID_ARG_VALUE, "the parameter is {access:?}, but the image is {:?}", bound.access);
            Ok(Stored::Memory(bound, Some(image.layout())))
        }
        (ArgKind::Sampler, Value::Sampler(sampler)) => Ok(Stored::Sampler(sampler.0)),
        (ArgKind::Pointer { .. } | ArgKind::Image { .. }, Value::Buffer(_) | Value::Image(_) | Value::Null) => {
            Err(error!(INVALID_MEM_OBJECT, "this is not the kind of memory object that a {type_name} takes"))
        }
        _ => Err(error!(INVALID_ARG_VALUE, "this is not the kind of value that a {type_name} takes")),
    }
}
