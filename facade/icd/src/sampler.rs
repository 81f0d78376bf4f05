//! Samplers.

use opencl_sys::*;
use wgcl::{Addressing, Filter, Result, ensure, error};

use crate::call::{Answer, Reply, counted, create, query, unknown_query};
use crate::context::Context;
use crate::handle::{Handle, Id, Object, kind};
use crate::pointer::{In, Out};

/// The names of a sampler's settings, in the order of [`Sampler::settings`].
const SETTINGS: [cl_sampler_info; 3] =
    [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];

pub struct Sampler {
    pub sampler: wgcl::Sampler,
    pub context: Handle<Context>,
    settings: [u32; 3],
    properties: Vec<cl_sampler_properties>,
}
kind!(Sampler, "cl_sampler", INVALID_SAMPLER);
counted!(Sampler, clRetainSampler, clReleaseSampler);

impl Sampler {
    fn create(context: Handle<Context>, settings: [u32; 3], properties: Vec<u64>) -> Result<Handle<Self>> {
        let [normalized, addressing, filter] = settings;
        ensure!(normalized <= CL_TRUE, INVALID_VALUE, "{normalized} is neither CL_TRUE nor CL_FALSE");
        let addressing = match addressing {
            CL_ADDRESS_NONE => Addressing::None,
            CL_ADDRESS_CLAMP_TO_EDGE => Addressing::ClampToEdge,
            CL_ADDRESS_CLAMP => Addressing::Clamp,
            CL_ADDRESS_REPEAT => Addressing::Repeat,
            CL_ADDRESS_MIRRORED_REPEAT => Addressing::MirroredRepeat,
            _ => return Err(error!(INVALID_VALUE, "{addressing:#x} is not an addressing mode")),
        };
        let filter = match filter {
            CL_FILTER_NEAREST => Filter::Nearest,
            CL_FILTER_LINEAR => Filter::Linear,
            _ => return Err(error!(INVALID_VALUE, "{filter:#x} is not a filter mode")),
        };
        let sampler = wgcl::Sampler::new(normalized == CL_TRUE, addressing, filter);
        Ok(Object::create(Self { sampler, context, settings, properties }))
    }
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateSampler(
    context: Id<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    code: Out<cl_int>,
) -> Id<Sampler> {
    create("clCreateSampler", context, code, || {
        Sampler::create(context.get()?, [normalized, addressing, filter], Vec::new())
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clCreateSamplerWithProperties(
    context: Id<Context>,
    properties: In<cl_sampler_properties>,
    code: Out<cl_int>,
) -> Id<Sampler> {
    create("clCreateSamplerWithProperties", context, code, || {
        let (context, properties) = (context.get()?, properties.properties());
        let (mut settings, mut given) = ([CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST], [false; 3]);
        for &[name, value] in properties.as_chunks().0 {
            let at = SETTINGS.iter().position(|&known| name == u64::from(known)).filter(|&at| !given[at]);
            let at =
                at.ok_or_else(|| error!(INVALID_VALUE, "the sampler property {name:#x} is unknown or given twice"))?;
            (settings[at], given[at]) = (value.try_into().unwrap_or(u32::MAX), true);
        }
        Sampler::create(context, settings, properties)
    })
}

#[unsafe(no_mangle)]
pub extern "system" fn clGetSamplerInfo(
    id: Id<Sampler>,
    name: cl_sampler_info,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    query("clGetSamplerInfo", id, Reply(room, value, size), || {
        let sampler = id.get()?;
        Ok(match name {
            CL_SAMPLER_REFERENCE_COUNT => sampler.references().into(),
            CL_SAMPLER_CONTEXT => sampler.context.id().into(),
            CL_SAMPLER_PROPERTIES => Answer::list(&sampler.properties),
            _ => sampler.settings
                [SETTINGS.iter().position(|&known| known == name).ok_or_else(|| unknown_query(name))?]
            .into(),
        })
    })
}
