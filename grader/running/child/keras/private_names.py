"""The private names of TensorFlow and Keras that each shortcut needs. Importing this loads no library."""

import pkgutil
from typing import Any

from grader.running.child.keras.shortcuts import Shortcut

SET_WRAPPING = "tensorflow.python.pywrap_tfe:TFE_ContextOptionsSetRunEagerOpAsFunction"
FIX_LINECACHE = "tensorflow.python.autograph.pyct.inspect_utils:_fix_linecache_record"
CONVERT = "tensorflow.python.autograph.impl.api:_convert_actual"
KERNELS_FOR_OP = "tensorflow.python.framework.kernels:get_registered_kernels_for_op"
EXTRACT_STACK = "tensorflow.python.util.tf_stack:extract_stack"
CALL_FLAT = "tensorflow.python.eager.polymorphic_function.concrete_function:ConcreteFunction._call_flat"
DATA_ADAPTER = "keras.src.trainers.data_adapters.data_adapter:DataAdapter"
ARRAY_ADAPTER = "keras.src.trainers.data_adapters.array_data_adapter:ArrayDataAdapter"
UPDATE_STEP = "keras.optimizers:Optimizer._backend_update_step"
VARIABLE_INDEX = "keras.optimizers:Optimizer._get_variable_index"

NEEDED = {
    Shortcut.DIRECT_OPS: (SET_WRAPPING,),
    Shortcut.TRUSTED_SOURCES: (FIX_LINECACHE,),
    Shortcut.UNWATCHED_CONVERSION: (CONVERT,),
    Shortcut.FUSED_UPDATES: (UPDATE_STEP, VARIABLE_INDEX),
    Shortcut.FIT: (DATA_ADAPTER, ARRAY_ADAPTER),
    Shortcut.SHARED_STACKS: (EXTRACT_STACK,),
    Shortcut.UNCHECKED_CALLS: (CALL_FLAT,),
}


def find(name: str) -> Any:
    """What `module:attribute` names, or None where it has moved."""
    try:
        return pkgutil.resolve_name(name)
    except Exception:
        return None


def home_of(name: str) -> tuple[Any, str]:
    """The module that holds a function which is to be replaced, and the function's name there."""
    module, _, attribute = name.partition(":")
    return find(f"{module}:"), attribute
