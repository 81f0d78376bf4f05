export function __wbg_Window_2eea0e8c11667edf(arg0) {
const ret = arg0.Window;
return ret;
}
export function __wbg_WorkerGlobalScope_3c7dac1200510f9e(arg0) {
const ret = arg0.WorkerGlobalScope;
return ret;
}
export function __wbg___wbindgen_debug_string_f249a2a76caa9a55(arg0, arg1) {
const ret = debugString(arg1);
const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg___wbindgen_is_function_741ff2bb612836f5(arg0) {
const ret = typeof(arg0) === 'function';
return ret;
}
export function __wbg___wbindgen_is_null_c22311b1cc228e3a(arg0) {
const ret = arg0 === null;
return ret;
}
export function __wbg___wbindgen_is_undefined_be5b34249ff1fc15(arg0) {
const ret = arg0 === undefined;
return ret;
}
export function __wbg___wbindgen_string_get_7ce8eee7fd327545(arg0, arg1) {
const obj = arg1;
const ret = typeof(obj) === 'string' ? obj : undefined;
var ptr1 = isLikeNone(ret) ? 0 : passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
var len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg___wbindgen_throw_4c88d8bf264fd984(arg0, arg1) {
throw new Error(getStringFromWasm0(arg0, arg1));
}
export function __wbg__wbg_cb_unref_09736879a3f67559(arg0) {
arg0._wbg_cb_unref();
}
export function __wbg_adapterInfo_960a6c8a734abd71(arg0) {
const ret = arg0.adapterInfo;
return ret;
}
export function __wbg_addEventListener_847fd86b8c33ec43() { return handleError(function (arg0, arg1, arg2, arg3) {
arg0.addEventListener(getStringFromWasm0(arg1, arg2), arg3);
}, arguments); }
export function __wbg_beginComputePass_217b869c92423fd3(arg0, arg1) {
const ret = arg0.beginComputePass(arg1);
return ret;
}
export function __wbg_clearBuffer_1e3222818279d144(arg0, arg1, arg2, arg3) {
arg0.clearBuffer(arg1, arg2, arg3);
}
export function __wbg_clearBuffer_f85355bcc2ac4155(arg0, arg1, arg2) {
arg0.clearBuffer(arg1, arg2);
}
export function __wbg_clearTimeout_113b1cde814ec762(arg0) {
const ret = clearTimeout(arg0);
return ret;
}
export function __wbg_configure_508f3035b606bb74() { return handleError(function (arg0, arg1) {
arg0.configure(arg1);
}, arguments); }
export function __wbg_constructor_76ad3e2c50d259de(arg0) {
const ret = arg0.constructor;
return ret;
}
export function __wbg_copyBufferToBuffer_058fe5a11db95e39() { return handleError(function (arg0, arg1, arg2, arg3, arg4) {
arg0.copyBufferToBuffer(arg1, arg2, arg3, arg4);
}, arguments); }
export function __wbg_copyBufferToBuffer_ab515d9e18aba1b2() { return handleError(function (arg0, arg1, arg2, arg3, arg4, arg5) {
arg0.copyBufferToBuffer(arg1, arg2, arg3, arg4, arg5);
}, arguments); }
export function __wbg_createBindGroupLayout_db62c0c8d59c1362() { return handleError(function (arg0, arg1) {
const ret = arg0.createBindGroupLayout(arg1);
return ret;
}, arguments); }
export function __wbg_createBindGroup_e6598a031aa86476(arg0, arg1) {
const ret = arg0.createBindGroup(arg1);
return ret;
}
export function __wbg_createBuffer_abdff9466d60b4ee() { return handleError(function (arg0, arg1) {
const ret = arg0.createBuffer(arg1);
return ret;
}, arguments); }
export function __wbg_createCommandEncoder_2bf53c21b5947b1d(arg0, arg1) {
const ret = arg0.createCommandEncoder(arg1);
return ret;
}
export function __wbg_createComputePipeline_52bc43fee5ce6adb(arg0, arg1) {
const ret = arg0.createComputePipeline(arg1);
return ret;
}
export function __wbg_createPipelineLayout_cfa06d2b432b7035(arg0, arg1) {
const ret = arg0.createPipelineLayout(arg1);
return ret;
}
export function __wbg_createQuerySet_3d61ba92e8c331a8() { return handleError(function (arg0, arg1) {
const ret = arg0.createQuerySet(arg1);
return ret;
}, arguments); }
export function __wbg_createShaderModule_e97d2748d02dfa91(arg0, arg1) {
const ret = arg0.createShaderModule(arg1);
return ret;
}
export function __wbg_description_08111d97288c92de(arg0, arg1) {
const ret = arg1.description;
const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg_destroy_8a62fca90b215bdb(arg0) {
arg0.destroy();
}
export function __wbg_dispatchWorkgroups_cc6e45e0753d875d(arg0, arg1, arg2, arg3) {
arg0.dispatchWorkgroups(arg1 >>> 0, arg2 >>> 0, arg3 >>> 0);
}
export function __wbg_done_57e08d0be6e30c02(arg0) {
const ret = arg0.done;
return ret;
}
export function __wbg_end_aca75d4ac2b04bad(arg0) {
arg0.end();
}
export function __wbg_error_0b9aa66beeda96dc(arg0) {
const ret = arg0.error;
return ret;
}
export function __wbg_features_21b67b9db055df6a(arg0) {
const ret = arg0.features;
return ret;
}
export function __wbg_features_71b22c9aab169b66(arg0) {
const ret = arg0.features;
return ret;
}
export function __wbg_finish_19a97d34cce03dd8(arg0, arg1) {
const ret = arg0.finish(arg1);
return ret;
}
export function __wbg_finish_8642c0ffd4348612(arg0) {
const ret = arg0.finish();
return ret;
}
export function __wbg_getCompilationInfo_c8b892eed2052873(arg0) {
const ret = arg0.getCompilationInfo();
return ret;
}
export function __wbg_getContext_1938edb9a972f63d() { return handleError(function (arg0, arg1, arg2) {
const ret = arg0.getContext(getStringFromWasm0(arg1, arg2));
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
}, arguments); }
export function __wbg_getMappedRange_7793601815075041() { return handleError(function (arg0, arg1, arg2) {
const ret = arg0.getMappedRange(arg1, arg2);
return ret;
}, arguments); }
export function __wbg_get_d7176cfb76d71114(arg0, arg1) {
const ret = arg0[arg1 >>> 0];
return ret;
}
export function __wbg_gpu_d3192d6ec3a8dfb0(arg0) {
const ret = arg0.gpu;
return ret;
}
export function __wbg_info_332523bd6a02ea1c(arg0) {
const ret = arg0.info;
return ret;
}
export function __wbg_instanceof_GpuInternalError_45c571db6064cba8(arg0) {
let result;
try {
result = arg0 instanceof GPUInternalError;
} catch (_) {
result = false;
}
const ret = result;
return ret;
}
export function __wbg_instanceof_GpuOutOfMemoryError_e31e89200639080c(arg0) {
let result;
try {
result = arg0 instanceof GPUOutOfMemoryError;
} catch (_) {
result = false;
}
const ret = result;
return ret;
}
export function __wbg_instanceof_GpuValidationError_d99878707b0b32ff(arg0) {
let result;
try {
result = arg0 instanceof GPUValidationError;
} catch (_) {
result = false;
}
const ret = result;
return ret;
}
export function __wbg_isFallbackAdapter_6bc5bf5dbbfbb11d(arg0) {
const ret = arg0.isFallbackAdapter;
return ret;
}
export function __wbg_label_41404e58f675de82(arg0, arg1) {
const ret = arg1.label;
const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg_length_186163212ffe79c3(arg0) {
const ret = arg0.length;
return ret;
}
export function __wbg_length_b03a0fabb109b1e9(arg0) {
const ret = arg0.length;
return ret;
}
export function __wbg_length_f3f5396a31cb7590(arg0) {
const ret = arg0.length;
return ret;
}
export function __wbg_limits_217740ad49b007bc(arg0) {
const ret = arg0.limits;
return ret;
}
export function __wbg_limits_2a594a4714068364(arg0) {
const ret = arg0.limits;
return ret;
}
export function __wbg_lineNum_2a594e5b5ce72030(arg0) {
const ret = arg0.lineNum;
return ret;
}
export function __wbg_linePos_57fb48933deddf53(arg0) {
const ret = arg0.linePos;
return ret;
}
export function __wbg_lost_48e29484f60b325f(arg0) {
const ret = arg0.lost;
return ret;
}
export function __wbg_mapAsync_ce2b6eca2cec92cb(arg0, arg1, arg2, arg3) {
const ret = arg0.mapAsync(arg1 >>> 0, arg2, arg3);
return ret;
}
export function __wbg_maxBindGroupsPlusVertexBuffers_10dc68261d86255f(arg0) {
const ret = arg0.maxBindGroupsPlusVertexBuffers;
return ret;
}
export function __wbg_maxBindGroups_5891004bb0ead0d3(arg0) {
const ret = arg0.maxBindGroups;
return ret;
}
export function __wbg_maxBindingsPerBindGroup_c923a00c206afc1d(arg0) {
const ret = arg0.maxBindingsPerBindGroup;
return ret;
}
export function __wbg_maxBufferSize_4dc582b84f35b452(arg0) {
const ret = arg0.maxBufferSize;
return ret;
}
export function __wbg_maxColorAttachmentBytesPerSample_36c5e897e052d205(arg0) {
const ret = arg0.maxColorAttachmentBytesPerSample;
return ret;
}
export function __wbg_maxColorAttachments_ff23b26e06544226(arg0) {
const ret = arg0.maxColorAttachments;
return ret;
}
export function __wbg_maxComputeInvocationsPerWorkgroup_18eefb5aa0d4729c(arg0) {
const ret = arg0.maxComputeInvocationsPerWorkgroup;
return ret;
}
export function __wbg_maxComputeWorkgroupSizeX_1d2702ced49c81ee(arg0) {
const ret = arg0.maxComputeWorkgroupSizeX;
return ret;
}
export function __wbg_maxComputeWorkgroupSizeY_e69c4a7a3dcf643b(arg0) {
const ret = arg0.maxComputeWorkgroupSizeY;
return ret;
}
export function __wbg_maxComputeWorkgroupSizeZ_c64537dd6d429659(arg0) {
const ret = arg0.maxComputeWorkgroupSizeZ;
return ret;
}
export function __wbg_maxComputeWorkgroupStorageSize_a64e2260457552c3(arg0) {
const ret = arg0.maxComputeWorkgroupStorageSize;
return ret;
}
export function __wbg_maxComputeWorkgroupsPerDimension_cd44fb38897441be(arg0) {
const ret = arg0.maxComputeWorkgroupsPerDimension;
return ret;
}
export function __wbg_maxDynamicStorageBuffersPerPipelineLayout_0f7a4ebc038d1bd5(arg0) {
const ret = arg0.maxDynamicStorageBuffersPerPipelineLayout;
return ret;
}
export function __wbg_maxDynamicUniformBuffersPerPipelineLayout_e206396c89eae2bc(arg0) {
const ret = arg0.maxDynamicUniformBuffersPerPipelineLayout;
return ret;
}
export function __wbg_maxInterStageShaderVariables_acb3b503d423a119(arg0) {
const ret = arg0.maxInterStageShaderVariables;
return ret;
}
export function __wbg_maxSampledTexturesPerShaderStage_9cad5010c7e6b12c(arg0) {
const ret = arg0.maxSampledTexturesPerShaderStage;
return ret;
}
export function __wbg_maxSamplersPerShaderStage_d374babc6b0bec10(arg0) {
const ret = arg0.maxSamplersPerShaderStage;
return ret;
}
export function __wbg_maxStorageBufferBindingSize_de9dac1adf65a8d9(arg0) {
const ret = arg0.maxStorageBufferBindingSize;
return ret;
}
export function __wbg_maxStorageBuffersInFragmentStage_d6eb21492a980305(arg0) {
const ret = arg0.maxStorageBuffersInFragmentStage;
return ret;
}
export function __wbg_maxStorageBuffersInVertexStage_64158125beb817cb(arg0) {
const ret = arg0.maxStorageBuffersInVertexStage;
return ret;
}
export function __wbg_maxStorageBuffersPerShaderStage_d6666b36d8a58c4c(arg0) {
const ret = arg0.maxStorageBuffersPerShaderStage;
return ret;
}
export function __wbg_maxStorageTexturesInFragmentStage_41166a530778c580(arg0) {
const ret = arg0.maxStorageTexturesInFragmentStage;
return ret;
}
export function __wbg_maxStorageTexturesInVertexStage_c4756948aa1dbdd0(arg0) {
const ret = arg0.maxStorageTexturesInVertexStage;
return ret;
}
export function __wbg_maxStorageTexturesPerShaderStage_e680d021dd03ac70(arg0) {
const ret = arg0.maxStorageTexturesPerShaderStage;
return ret;
}
export function __wbg_maxTextureArrayLayers_58e9d2886a4b0add(arg0) {
const ret = arg0.maxTextureArrayLayers;
return ret;
}
export function __wbg_maxTextureDimension1D_5a1e99864203f07b(arg0) {
const ret = arg0.maxTextureDimension1D;
return ret;
}
export function __wbg_maxTextureDimension2D_aa34e0d100f5a7f2(arg0) {
const ret = arg0.maxTextureDimension2D;
return ret;
}
export function __wbg_maxTextureDimension3D_6aaea51c6d7a9419(arg0) {
const ret = arg0.maxTextureDimension3D;
return ret;
}
export function __wbg_maxUniformBufferBindingSize_37848d298b8c6776(arg0) {
const ret = arg0.maxUniformBufferBindingSize;
return ret;
}
export function __wbg_maxUniformBuffersPerShaderStage_492a0b7cb16b7933(arg0) {
const ret = arg0.maxUniformBuffersPerShaderStage;
return ret;
}
export function __wbg_maxVertexAttributes_0c72c6ed8119a209(arg0) {
const ret = arg0.maxVertexAttributes;
return ret;
}
export function __wbg_maxVertexBufferArrayStride_4aafc891cbb65b62(arg0) {
const ret = arg0.maxVertexBufferArrayStride;
return ret;
}
export function __wbg_maxVertexBuffers_38953892261a41bf(arg0) {
const ret = arg0.maxVertexBuffers;
return ret;
}
export function __wbg_message_a8668d126dd58979(arg0, arg1) {
const ret = arg1.message;
const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg_message_b2bc1a070494740c(arg0, arg1) {
const ret = arg1.message;
const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg_message_c0de4bc706e9ac67(arg0, arg1) {
const ret = arg1.message;
const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
const len1 = WASM_VECTOR_LEN;
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
}
export function __wbg_messages_7a162dd92491b8fb(arg0) {
const ret = arg0.messages;
return ret;
}
export function __wbg_minStorageBufferOffsetAlignment_6a3c39f4ad7f4951(arg0) {
const ret = arg0.minStorageBufferOffsetAlignment;
return ret;
}
export function __wbg_minUniformBufferOffsetAlignment_69446cf939c0dbd6(arg0) {
const ret = arg0.minUniformBufferOffsetAlignment;
return ret;
}
export function __wbg_name_fd11f69c917c5670(arg0) {
const ret = arg0.name;
return ret;
}
export function __wbg_navigator_9641ab32fa612dd1(arg0) {
const ret = arg0.navigator;
return ret;
}
export function __wbg_navigator_c17f443a6fe5d38d(arg0) {
const ret = arg0.navigator;
return ret;
}
export function __wbg_new_2bfd0f45e60518b1() { return handleError(function (arg0, arg1) {
const ret = new OffscreenCanvas(arg0 >>> 0, arg1 >>> 0);
return ret;
}, arguments); }
export function __wbg_new_cd4348290afae586() {
const ret = new Object();
return ret;
}
export function __wbg_new_typed_6b60b99917da27d6() {
const ret = new Object();
return ret;
}
export function __wbg_new_with_byte_offset_and_length_3cd32055a417f095(arg0, arg1, arg2) {
const ret = new Uint8Array(arg0, arg1 >>> 0, arg2 >>> 0);
return ret;
}
export function __wbg_next_af5ac6a08bb0a717() { return handleError(function (arg0) {
const ret = arg0.next();
return ret;
}, arguments); }
export function __wbg_now_e7c6795a7f81e10f(arg0) {
const ret = arg0.now();
return ret;
}
export function __wbg_offset_4144ad58283ef373(arg0) {
const ret = arg0.offset;
return ret;
}
export function __wbg_onSubmittedWorkDone_c3071df8f9e882bb(arg0) {
const ret = arg0.onSubmittedWorkDone();
return ret;
}
export function __wbg_performance_7e4e4494fdc9d07a(arg0) {
const ret = arg0.performance;
return ret;
}
export function __wbg_popErrorScope_b8a632c51c659db7(arg0) {
const ret = arg0.popErrorScope();
return ret;
}
export function __wbg_prototypesetcall_13162965d1fe7aa3(arg0, arg1, arg2) {
Uint8Array.prototype.set.call(getArrayU8FromWasm0(arg0, arg1), arg2);
}
export function __wbg_pushErrorScope_b23139f273125a76(arg0, arg1) {
arg0.pushErrorScope(__wbindgen_enum_GpuErrorFilter[arg1]);
}
export function __wbg_queueMicrotask_1e8503a8a690f0a3(arg0) {
const ret = arg0.queueMicrotask;
return ret;
}
export function __wbg_queueMicrotask_4a1a4d8dd332373b(arg0) {
queueMicrotask(arg0);
}
export function __wbg_queue_2fe18f51dae24ad8(arg0) {
const ret = arg0.queue;
return ret;
}
export function __wbg_reason_cc5e28e69f3661f5(arg0) {
const ret = arg0.reason;
return (__wbindgen_enum_GpuDeviceLostReason.indexOf(ret) + 1 || 3) - 1;
}
export function __wbg_removeEventListener_4e20bd5fac3de092() { return handleError(function (arg0, arg1, arg2, arg3) {
arg0.removeEventListener(getStringFromWasm0(arg1, arg2), arg3);
}, arguments); }
export function __wbg_requestAdapter_585159593620fb46(arg0, arg1) {
const ret = arg0.requestAdapter(arg1);
return ret;
}
export function __wbg_requestDevice_e45d8656c8ce010d(arg0, arg1) {
const ret = arg0.requestDevice(arg1);
return ret;
}
export function __wbg_resolveQuerySet_f0f91a6bac3fd416(arg0, arg1, arg2, arg3, arg4, arg5) {
arg0.resolveQuerySet(arg1, arg2 >>> 0, arg3 >>> 0, arg4, arg5 >>> 0);
}
export function __wbg_resolve_dbf78ab4942478b0(arg0) {
const ret = Promise.resolve(arg0);
return ret;
}
export function __wbg_setBindGroup_88b7fb085437fb4e(arg0, arg1, arg2) {
arg0.setBindGroup(arg1 >>> 0, arg2);
}
export function __wbg_setBindGroup_cf21e26b898ea560() { return handleError(function (arg0, arg1, arg2, arg3, arg4, arg5, arg6) {
arg0.setBindGroup(arg1 >>> 0, arg2, getArrayU32FromWasm0(arg3, arg4), arg5, arg6 >>> 0);
}, arguments); }
export function __wbg_setPipeline_03892baf5dd74a5d(arg0, arg1) {
arg0.setPipeline(arg1);
}
export function __wbg_setTimeout_a60d83bec06b4345() { return handleError(function (arg0, arg1) {
const ret = setTimeout(arg0, arg1);
return ret;
}, arguments); }
export function __wbg_set_118fefd528ab0a79(arg0, arg1, arg2) {
arg0.set(arg1, arg2 >>> 0);
}
export function __wbg_set_2793479888329cb6() { return handleError(function (arg0, arg1, arg2) {
const ret = Reflect.set(arg0, arg1, arg2);
return ret;
}, arguments); }
export function __wbg_set_access_765ccaa76b436f54(arg0, arg1) {
arg0.access = __wbindgen_enum_GpuStorageTextureAccess[arg1];
}
export function __wbg_set_beginning_of_pass_write_index_edbd356340a505b2(arg0, arg1) {
arg0.beginningOfPassWriteIndex = arg1 >>> 0;
}
export function __wbg_set_bind_group_layouts_5329f6a47819b2e9(arg0, arg1, arg2) {
arg0.bindGroupLayouts = getArrayJsValueViewFromWasm0(arg1, arg2);
}
export function __wbg_set_binding_2a0bed71de1fe704(arg0, arg1) {
arg0.binding = arg1 >>> 0;
}
export function __wbg_set_binding_3d9d4b7a26fe2e2e(arg0, arg1) {
arg0.binding = arg1 >>> 0;
}
export function __wbg_set_buffer_49291c4c965118d4(arg0, arg1) {
arg0.buffer = arg1;
}
export function __wbg_set_buffer_f3cfae17d1ada91e(arg0, arg1) {
arg0.buffer = arg1;
}
export function __wbg_set_code_b90c14daa54c8978(arg0, arg1, arg2) {
arg0.code = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_compute_5aafda558b85703e(arg0, arg1) {
arg0.compute = arg1;
}
export function __wbg_set_count_ebd4c7761c525574(arg0, arg1) {
arg0.count = arg1 >>> 0;
}
export function __wbg_set_default_queue_36841423ab02cc9c(arg0, arg1) {
arg0.defaultQueue = arg1;
}
export function __wbg_set_device_e1989a9753656b32(arg0, arg1) {
arg0.device = arg1;
}
export function __wbg_set_end_of_pass_write_index_0dd598186753cc51(arg0, arg1) {
arg0.endOfPassWriteIndex = arg1 >>> 0;
}
export function __wbg_set_entries_83553e0d824e7225(arg0, arg1, arg2) {
arg0.entries = getArrayJsValueViewFromWasm0(arg1, arg2);
}
export function __wbg_set_entries_a81c802d23f96bf0(arg0, arg1, arg2) {
arg0.entries = getArrayJsValueViewFromWasm0(arg1, arg2);
}
export function __wbg_set_entry_point_f6c84d10001d439f(arg0, arg1, arg2) {
arg0.entryPoint = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_external_texture_13401fa1bd40c47a(arg0, arg1) {
arg0.externalTexture = arg1;
}
export function __wbg_set_format_529223e60c23e379(arg0, arg1) {
arg0.format = __wbindgen_enum_GpuTextureFormat[arg1];
}
export function __wbg_set_format_866d67f28c039002(arg0, arg1) {
arg0.format = __wbindgen_enum_GpuTextureFormat[arg1];
}
export function __wbg_set_has_dynamic_offset_164fb4a2b4721362(arg0, arg1) {
arg0.hasDynamicOffset = arg1 !== 0;
}
export function __wbg_set_label_1e222b35c5da959d(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_28b02734f1f03ead(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_3128cf7873e92d5b(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_496e885ab069e462(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_510a72e0966ccd97(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_57f38231237c863c(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_5b17d3ac9a5e25bc(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_62dea017efeb3cd5(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_7f5e4047ed2f8586(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_a9374e13d2b4b935(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_bf0ea6dd771be417(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_label_bf51a1d84477ec41(arg0, arg1, arg2) {
arg0.label = getStringFromWasm0(arg1, arg2);
}
export function __wbg_set_layout_b6354d9656935a96(arg0, arg1) {
arg0.layout = arg1;
}
export function __wbg_set_layout_d8388bf40a3a730e(arg0, arg1) {
arg0.layout = arg1;
}
export function __wbg_set_layout_gpu_auto_layout_mode_e47bd2855a716f51(arg0, arg1) {
arg0.layout = __wbindgen_enum_GpuAutoLayoutMode[arg1];
}
export function __wbg_set_mapped_at_creation_0616361b10981ac1(arg0, arg1) {
arg0.mappedAtCreation = arg1 !== 0;
}
export function __wbg_set_min_binding_size_f64_d8b4e8185b1ce74d(arg0, arg1) {
arg0.minBindingSize = arg1;
}
export function __wbg_set_module_f147ed4a69e3be88(arg0, arg1) {
arg0.module = arg1;
}
export function __wbg_set_multisampled_d6ed016fc0043a05(arg0, arg1) {
arg0.multisampled = arg1 !== 0;
}
export function __wbg_set_offset_f64_0a6e44a63de4bac0(arg0, arg1) {
arg0.offset = arg1;
}
export function __wbg_set_power_preference_5c924792c0b7d1a5(arg0, arg1) {
arg0.powerPreference = __wbindgen_enum_GpuPowerPreference[arg1];
}
export function __wbg_set_query_set_ecc6d618eba8d470(arg0, arg1) {
arg0.querySet = arg1;
}
export function __wbg_set_required_features_c44faf98b88d8c08(arg0, arg1, arg2) {
arg0.requiredFeatures = getArrayJsValueViewFromWasm0(arg1, arg2);
}
export function __wbg_set_required_limits_e2c075dba989e66d(arg0, arg1) {
arg0.requiredLimits = arg1;
}
export function __wbg_set_resource_e4f3d29c3864a285(arg0, arg1) {
arg0.resource = arg1;
}
export function __wbg_set_resource_gpu_buffer_binding_f2479c87d3e760af(arg0, arg1) {
arg0.resource = arg1;
}
export function __wbg_set_resource_gpu_external_texture_e8df66e0fcb42bd6(arg0, arg1) {
arg0.resource = arg1;
}
export function __wbg_set_resource_gpu_texture_view_8bb84664b75cd0f5(arg0, arg1) {
arg0.resource = arg1;
}
export function __wbg_set_sample_type_211f00b57d41bf06(arg0, arg1) {
arg0.sampleType = __wbindgen_enum_GpuTextureSampleType[arg1];
}
export function __wbg_set_sampler_23763dc73f0bab3d(arg0, arg1) {
arg0.sampler = arg1;
}
export function __wbg_set_size_f64_022e714b45b83beb(arg0, arg1) {
arg0.size = arg1;
}
export function __wbg_set_size_f64_9f13972c2ee3222a(arg0, arg1) {
arg0.size = arg1;
}
export function __wbg_set_storage_texture_9c4a1180856c82b6(arg0, arg1) {
arg0.storageTexture = arg1;
}
export function __wbg_set_texture_996d791f1f9a8b68(arg0, arg1) {
arg0.texture = arg1;
}
export function __wbg_set_timestamp_writes_0e7636ef4635ad55(arg0, arg1) {
arg0.timestampWrites = arg1;
}
export function __wbg_set_type_1354c2198d440bad(arg0, arg1) {
arg0.type = __wbindgen_enum_GpuQueryType[arg1];
}
export function __wbg_set_type_31e20f0b61e50f2e(arg0, arg1) {
arg0.type = __wbindgen_enum_GpuSamplerBindingType[arg1];
}
export function __wbg_set_type_8dbdcbfa0280e69f(arg0, arg1) {
arg0.type = __wbindgen_enum_GpuBufferBindingType[arg1];
}
export function __wbg_set_usage_c8b7e3dd0386c7f2(arg0, arg1) {
arg0.usage = arg1 >>> 0;
}
export function __wbg_set_view_dimension_5ea01bec4c723843(arg0, arg1) {
arg0.viewDimension = __wbindgen_enum_GpuTextureViewDimension[arg1];
}
export function __wbg_set_view_dimension_9f23d7f33f12b18f(arg0, arg1) {
arg0.viewDimension = __wbindgen_enum_GpuTextureViewDimension[arg1];
}
export function __wbg_set_visibility_d8ea3574e0e137eb(arg0, arg1) {
arg0.visibility = arg1 >>> 0;
}
export function __wbg_static_accessor_GLOBAL_THIS_003ee833af9699fc() {
const ret = typeof globalThis === 'undefined' ? undefined : globalThis;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
}
export function __wbg_static_accessor_GLOBAL_e4293fb22cbe77da() {
const ret = typeof global === 'undefined' ? undefined : global;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
}
export function __wbg_static_accessor_SELF_53bb20457401453d() {
const ret = typeof self === 'undefined' ? undefined : self;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
}
export function __wbg_static_accessor_WINDOW_b5e0810bfecb7feb() {
const ret = typeof window === 'undefined' ? undefined : window;
return isLikeNone(ret) ? 0 : addToExternrefTable0(ret);
}
export function __wbg_subgroupMaxSize_032c175c9ace1bf4(arg0) {
const ret = arg0.subgroupMaxSize;
return ret;
}
export function __wbg_subgroupMinSize_03ce92546475196b(arg0) {
const ret = arg0.subgroupMinSize;
return ret;
}
export function __wbg_submit_8d87f9cb410e6352(arg0, arg1, arg2) {
arg0.submit(getArrayJsValueViewFromWasm0(arg1, arg2));
}
export function __wbg_then_3a4f899454bcf8c9(arg0, arg1) {
const ret = arg0.then(arg1);
return ret;
}
export function __wbg_then_656f253a5dd7d8ea(arg0, arg1, arg2) {
const ret = arg0.then(arg1, arg2);
return ret;
}
export function __wbg_then_e3f7f2d365708be8(arg0, arg1) {
const ret = arg0.then(arg1);
return ret;
}
export function __wbg_toString_55ffdf586349746b(arg0) {
const ret = arg0.toString();
return ret;
}
export function __wbg_type_c44389abc8d3139e(arg0) {
const ret = arg0.type;
return (__wbindgen_enum_GpuCompilationMessageType.indexOf(ret) + 1 || 4) - 1;
}
export function __wbg_unconfigure_9b44be57c8467275(arg0) {
arg0.unconfigure();
}
export function __wbg_unmap_48f231ef442cb798(arg0) {
arg0.unmap();
}
export function __wbg_valueOf_2ad4a09774ac959e(arg0) {
const ret = arg0.valueOf();
return ret;
}
export function __wbg_value_e0f328965e184931(arg0) {
const ret = arg0.value;
return ret;
}
export function __wbg_values_b379e8ec60e0ea71(arg0) {
const ret = arg0.values();
return ret;
}
export function __wbg_writeBuffer_9e17fa50d69736ec() { return handleError(function (arg0, arg1, arg2, arg3, arg4, arg5, arg6) {
arg0.writeBuffer(arg1, arg2, getArrayU8FromWasm0(arg3, arg4), arg5, arg6);
}, arguments); }
export function __wbindgen_generic_0000000000000001(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [Externref], shim_idx: 878, ret: Result(Unit), inner_ret: Some(Result(Unit)) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h0b660aa1f22336cf);
return ret;
}
export function __wbindgen_generic_0000000000000002(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [NamedExternref("GPUCompilationInfo")], shim_idx: 857, ret: Result(Unit), inner_ret: Some(Result(Unit)) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc);
return ret;
}
export function __wbindgen_generic_0000000000000003(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [NamedExternref("GPUDevice")], shim_idx: 857, ret: Result(Unit), inner_ret: Some(Result(Unit)) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_2);
return ret;
}
export function __wbindgen_generic_0000000000000004(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [NamedExternref("GPUDeviceLostInfo")], shim_idx: 856, ret: Unit, inner_ret: Some(Unit) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__had319e8b8b1a6c8d);
return ret;
}
export function __wbindgen_generic_0000000000000005(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [NamedExternref("GPUUncapturedErrorEvent")], shim_idx: 856, ret: Unit, inner_ret: Some(Unit) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__had319e8b8b1a6c8d_4);
return ret;
}
export function __wbindgen_generic_0000000000000006(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [NamedExternref("any")], shim_idx: 857, ret: Result(Unit), inner_ret: Some(Result(Unit)) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_5);
return ret;
}
export function __wbindgen_generic_0000000000000007(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [NamedExternref("undefined")], shim_idx: 857, ret: Result(Unit), inner_ret: Some(Result(Unit)) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_6);
return ret;
}
export function __wbindgen_generic_0000000000000008(arg0, arg1) {
// Cast intrinsic for `Closure(Closure { owned: true, function: Function { arguments: [], shim_idx: 381, ret: Unit, inner_ret: Some(Unit) }, mutable: true }) -> Externref`.
const ret = makeMutClosure(arg0, arg1, wasm_bindgen__convert__closures_____invoke__h55bdcdd43d9a63f2);
return ret;
}
export function __wbindgen_generic_0000000000000009(arg0) {
// Cast intrinsic for `F64 -> Externref`.
const ret = arg0;
return ret;
}
export function __wbindgen_generic_000000000000000a(arg0, arg1) {
// Cast intrinsic for `Ref(Slice(U8)) -> NamedExternref("Uint8Array")`.
const ret = getArrayU8FromWasm0(arg0, arg1);
return ret;
}
export function __wbindgen_generic_000000000000000b(arg0, arg1) {
// Cast intrinsic for `Ref(String) -> Externref`.
const ret = getStringFromWasm0(arg0, arg1);
return ret;
}
export function __wbindgen_init_externref_table() {
const table = wasm.__wbindgen_externrefs;
table.set(0, undefined);
table.set(1024, undefined);
table.set(1025, null);
table.set(1026, true);
table.set(1027, false);
}
function wasm_bindgen__convert__closures_____invoke__h55bdcdd43d9a63f2(arg0, arg1) {
wasm.wasm_bindgen__convert__closures_____invoke__h55bdcdd43d9a63f2(arg0, arg1);
}

function wasm_bindgen__convert__closures_____invoke__had319e8b8b1a6c8d(arg0, arg1, arg2) {
wasm.wasm_bindgen__convert__closures_____invoke__had319e8b8b1a6c8d(arg0, arg1, arg2);
}

function wasm_bindgen__convert__closures_____invoke__had319e8b8b1a6c8d_4(arg0, arg1, arg2) {
wasm.wasm_bindgen__convert__closures_____invoke__had319e8b8b1a6c8d_4(arg0, arg1, arg2);
}

function wasm_bindgen__convert__closures_____invoke__h0b660aa1f22336cf(arg0, arg1, arg2) {
const ret = wasm.wasm_bindgen__convert__closures_____invoke__h0b660aa1f22336cf(arg0, arg1, arg2);
if (ret[1]) {
throw takeFromExternrefTable0(ret[0]);
}
}

function wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc(arg0, arg1, arg2) {
const ret = wasm.wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc(arg0, arg1, arg2);
if (ret[1]) {
throw takeFromExternrefTable0(ret[0]);
}
}

function wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_2(arg0, arg1, arg2) {
const ret = wasm.wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_2(arg0, arg1, arg2);
if (ret[1]) {
throw takeFromExternrefTable0(ret[0]);
}
}

function wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_5(arg0, arg1, arg2) {
const ret = wasm.wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_5(arg0, arg1, arg2);
if (ret[1]) {
throw takeFromExternrefTable0(ret[0]);
}
}

function wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_6(arg0, arg1, arg2) {
const ret = wasm.wasm_bindgen__convert__closures_____invoke__h0d9bddb50570b0bc_6(arg0, arg1, arg2);
if (ret[1]) {
throw takeFromExternrefTable0(ret[0]);
}
}


const __wbindgen_enum_GpuAutoLayoutMode = ["auto"];


const __wbindgen_enum_GpuBufferBindingType = ["uniform", "storage", "read-only-storage"];


const __wbindgen_enum_GpuCompilationMessageType = ["error", "warning", "info"];


const __wbindgen_enum_GpuDeviceLostReason = ["unknown", "destroyed"];


const __wbindgen_enum_GpuErrorFilter = ["validation", "out-of-memory", "internal"];


const __wbindgen_enum_GpuPowerPreference = ["low-power", "high-performance"];


const __wbindgen_enum_GpuQueryType = ["occlusion", "timestamp"];


const __wbindgen_enum_GpuSamplerBindingType = ["filtering", "non-filtering", "comparison"];


const __wbindgen_enum_GpuStorageTextureAccess = ["write-only", "read-only", "read-write"];


const __wbindgen_enum_GpuTextureFormat = ["r8unorm", "r8snorm", "r8uint", "r8sint", "r16unorm", "r16snorm", "r16uint", "r16sint", "r16float", "rg8unorm", "rg8snorm", "rg8uint", "rg8sint", "r32uint", "r32sint", "r32float", "rg16unorm", "rg16snorm", "rg16uint", "rg16sint", "rg16float", "rgba8unorm", "rgba8unorm-srgb", "rgba8snorm", "rgba8uint", "rgba8sint", "bgra8unorm", "bgra8unorm-srgb", "rgb9e5ufloat", "rgb10a2uint", "rgb10a2unorm", "rg11b10ufloat", "rg32uint", "rg32sint", "rg32float", "rgba16unorm", "rgba16snorm", "rgba16uint", "rgba16sint", "rgba16float", "rgba32uint", "rgba32sint", "rgba32float", "stencil8", "depth16unorm", "depth24plus", "depth24plus-stencil8", "depth32float", "depth32float-stencil8", "bc1-rgba-unorm", "bc1-rgba-unorm-srgb", "bc2-rgba-unorm", "bc2-rgba-unorm-srgb", "bc3-rgba-unorm", "bc3-rgba-unorm-srgb", "bc4-r-unorm", "bc4-r-snorm", "bc5-rg-unorm", "bc5-rg-snorm", "bc6h-rgb-ufloat", "bc6h-rgb-float", "bc7-rgba-unorm", "bc7-rgba-unorm-srgb", "etc2-rgb8unorm", "etc2-rgb8unorm-srgb", "etc2-rgb8a1unorm", "etc2-rgb8a1unorm-srgb", "etc2-rgba8unorm", "etc2-rgba8unorm-srgb", "eac-r11unorm", "eac-r11snorm", "eac-rg11unorm", "eac-rg11snorm", "astc-4x4-unorm", "astc-4x4-unorm-srgb", "astc-5x4-unorm", "astc-5x4-unorm-srgb", "astc-5x5-unorm", "astc-5x5-unorm-srgb", "astc-6x5-unorm", "astc-6x5-unorm-srgb", "astc-6x6-unorm", "astc-6x6-unorm-srgb", "astc-8x5-unorm", "astc-8x5-unorm-srgb", "astc-8x6-unorm", "astc-8x6-unorm-srgb", "astc-8x8-unorm", "astc-8x8-unorm-srgb", "astc-10x5-unorm", "astc-10x5-unorm-srgb", "astc-10x6-unorm", "astc-10x6-unorm-srgb", "astc-10x8-unorm", "astc-10x8-unorm-srgb", "astc-10x10-unorm", "astc-10x10-unorm-srgb", "astc-12x10-unorm", "astc-12x10-unorm-srgb", "astc-12x12-unorm", "astc-12x12-unorm-srgb"];


const __wbindgen_enum_GpuTextureSampleType = ["float", "unfilterable-float", "depth", "sint", "uint"];


const __wbindgen_enum_GpuTextureViewDimension = ["1d", "2d", "2d-array", "cube", "cube-array", "3d"];

function addToExternrefTable0(obj) {
                    const idx = wasm.__externref_table_alloc();
                    wasm.__wbindgen_externrefs.set(idx, obj);
                    return idx;
                }

const CLOSURE_DTORS = (typeof FinalizationRegistry === 'undefined')
                        ? { register: () => {}, unregister: () => {} }
                        : new FinalizationRegistry(state => wasm.__wbindgen_destroy_closure(state.a, state.b));

function debugString(val) {
                switch (typeof val) {
                    // primitive types
                    case 'number':
                    case 'boolean':
                    case 'undefined':
                        return `${val}`;
                    case 'string':
                        return JSON.stringify(val);
                    case 'bigint':
                        return `${val}n`;
                    case 'symbol':
                        return val.description !== undefined
                            ? `Symbol(${val.description})`
                            : 'Symbol';
                    case 'function':
                        return typeof val.name === 'string' && val.name !== ''
                            ? `Function(${val.name})`
                            : 'Function';
                    case 'object': {
                        if (val === null) {
                            return 'null';
                        }
                        // objects
                        if (Array.isArray(val)) {
                            return '[' + Array.from(val, debugString).join(', ') + ']';
                        }
                        // errors
                        if (val instanceof Error) {
                            return `${val.name}: ${val.message}\n${val.stack}`;
                        }

                        const toStringOutput = toString.call(val);
                        // Test for built-in
                        const className = /\[object ([^\]]+)\]/.exec(toStringOutput)?.[1];

                        // Failed to match the standard '[object ClassName]'
                        if (className === undefined) {
                            return toStringOutput;
                        }
                        if (className === 'Object') {
                            // we're a user defined class or Object
                            // JSON.stringify avoids problems with cycles, and is generally much
                            // easier than looping through ownProperties of `val`.
                            try {
                                return 'Object(' + JSON.stringify(val) + ')';
                            } catch (_) {
                                return 'Object';
                            }
                        }
                        // TODO we could test for more things here, like `Set`s and `Map`s.
                        return className;
                    }
                    // Per MDN: 'This list of values is exhaustive.'
                    // https://developer.mozilla.org/en-US/docs/Web/JavaScript/Reference/Operators/typeof#description
                }
            }

function getArrayJsValueViewFromWasm0(ptr, len) {
                            ptr = ptr >>> 0;
                            const mem = getDataViewMemory0();
                            const result = [];
                            for (let i = ptr; i < ptr + 4 * len; i += 4) {
                                result.push(wasm.__wbindgen_externrefs.get(mem.getUint32(i, true)));
                            }
                            return result;
                        }

function getArrayU32FromWasm0(ptr, len) {
                    ptr = ptr >>> 0;
                    return getUint32ArrayMemory0().subarray(ptr / 4, ptr / 4 + len);
                }

function getArrayU8FromWasm0(ptr, len) {
                    ptr = ptr >>> 0;
                    return getUint8ArrayMemory0().subarray(ptr / 1, ptr / 1 + len);
                }

let cachedDataViewMemory0 = null;
                function getDataViewMemory0() {
                    if (cachedDataViewMemory0 === null || cachedDataViewMemory0.buffer.detached === true || (cachedDataViewMemory0.buffer.detached === undefined && cachedDataViewMemory0.buffer !== wasm.memory.buffer)) {
                        cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
                    }
                    return cachedDataViewMemory0;
                }

function getStringFromWasm0(ptr, len) {
                    ptr = ptr >>> 0;
                    return decodeText(getUint8ArrayMemory0().subarray(ptr, ptr + len));
                }

let cachedUint32ArrayMemory0 = null;
                function getUint32ArrayMemory0() {
                    if (cachedUint32ArrayMemory0 === null || cachedUint32ArrayMemory0.byteLength === 0) {
                        cachedUint32ArrayMemory0 = new Uint32Array(wasm.memory.buffer);
                    }
                    return cachedUint32ArrayMemory0;
                }

let cachedUint8ArrayMemory0 = null;
                function getUint8ArrayMemory0() {
                    if (cachedUint8ArrayMemory0 === null || cachedUint8ArrayMemory0.byteLength === 0) {
                        cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer);
                    }
                    return cachedUint8ArrayMemory0;
                }

function handleError(f, args) {
                            try {
                                return f.apply(this, args);
                            } catch (e) {
                                const idx = addToExternrefTable0(e);
                                wasm.__wbindgen_exn_store(idx);
                            }
                        }

function isLikeNone(x) {
                return x === undefined || x === null;
            }

function makeMutClosure(arg0, arg1, f) {
                    const state = { a: arg0, b: arg1, cnt: 1 };
                    const real = (...args) => {
                        
                        // First up with a closure we increment the internal reference
                        // count. This ensures that the Rust closure environment won't
                        // be deallocated while we're invoking it.
                        state.cnt++;
                        const a = state.a;
                        state.a = 0;
                        try {
                            return f(a, state.b, ...args);
                        } finally {
                            state.a = a;
                            real._wbg_cb_unref();
                        }
                    };
                    real._wbg_cb_unref = () => {
                        if (--state.cnt === 0) {
                            wasm.__wbindgen_destroy_closure(state.a, state.b);
                            state.a = 0;
                            CLOSURE_DTORS.unregister(state);
                        }
                    };
                    CLOSURE_DTORS.register(real, state, state);
                    return real;
                }

function passStringToWasm0(arg, malloc, realloc) {
                    if (realloc === undefined) {
                    const buf = cachedTextEncoder.encode(arg);
                    const ptr = malloc(buf.length, 1) >>> 0;
                    getUint8ArrayMemory0().subarray(ptr, ptr + buf.length).set(buf);
                    WASM_VECTOR_LEN = buf.length;
                    return ptr;
                }

                let len = arg.length;
                let ptr = malloc(len, 1) >>> 0;

                const mem = getUint8ArrayMemory0();

                let offset = 0;

                for (; offset < len; offset++) {
                    const code = arg.charCodeAt(offset);
                    if (code > 0x7F) break;
                    mem[ptr + offset] = code;
                }
            if (offset !== len) {
                        if (offset !== 0) {
                            arg = arg.slice(offset);
                        }
                        ptr = realloc(ptr, len, len = offset + arg.length * 3, 1) >>> 0;
                        const view = getUint8ArrayMemory0().subarray(ptr + offset, ptr + len);
                        const ret = cachedTextEncoder.encodeInto(arg, view);
                        
                        offset += ret.written;
                        ptr = realloc(ptr, len, offset, 1) >>> 0;
                    }

                    WASM_VECTOR_LEN = offset;
                    return ptr;
                }

function takeFromExternrefTable0(idx) {
                    const value = wasm.__wbindgen_externrefs.get(idx);
                    wasm.__externref_table_dealloc(idx);
                    return value;
                }

let cachedTextDecoder = new TextDecoder('utf-8', { ignoreBOM: true });
cachedTextDecoder.decode();
                        const MAX_SAFARI_DECODE_BYTES = 2146435072;
                        let numBytesDecoded = 0;
                        function decodeText(bytes) {
                            numBytesDecoded += bytes.length;
                            if (numBytesDecoded >= MAX_SAFARI_DECODE_BYTES) {
                                cachedTextDecoder = new TextDecoder('utf-8', { ignoreBOM: true });
                                cachedTextDecoder.decode();
                                numBytesDecoded = bytes.length;
                            }
                            return cachedTextDecoder.decode(bytes);
                        }

const cachedTextEncoder = new TextEncoder();

                        if (!('encodeInto' in cachedTextEncoder)) {
                            cachedTextEncoder.encodeInto = function (arg, view) {
                const buf = cachedTextEncoder.encode(arg);
                view.set(buf);
                return {
                    read: arg.length,
                    written: buf.length
                };
            };
                        }

let WASM_VECTOR_LEN = 0;


        let wasm;
        export function __wbg_set_wasm(val) {
            wasm = val;
        }
        