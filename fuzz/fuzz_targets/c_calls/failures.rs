//! The functions that need no handle.

use chunkfold_ffi::*;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

use crate::caller::*;

pub unsafe fn call(calls: &mut Unstructured<'_>) -> Result<()> {
    let mut buffer = vec![0_u8; calls.int_in_range(0..=80)?];
    let (to, room) = (buffer.as_mut_ptr().cast(), buffer.len());
    let (wording, mut failure): (&[u8], chunkfold_failure) = (calls.arbitrary()?, blank());
    let status = if calls.arbitrary()? {
        let error = chunkfold_provider_error {
            status: calls.int_in_range(0..=700)?,
            body: view(wording),
            retry_after: view(wording),
            ..blank()
        };
        let status = chunkfold_classify(&error, to, room, &mut failure);
        assert!(status == CHUNKFOLD_OK || room < CHUNKFOLD_CLASSIFIED_CODE_SIZE);
        status
    } else {
        let positions = [(); 4].map(|()| calls.int_in_range(0..=3).unwrap_or(0));
        let nodes = positions.map(|cause| chunkfold_error_node {
            has_cause: 1,
            cause,
            message: view(wording),
            members: positions.as_ptr(),
            member_count: cause / 2,
            ..blank()
        });
        let nodes = nodes[..calls.int_in_range(1..=4)?].to_vec();
        let outside = |node: &chunkfold_error_node| {
            positions[..node.member_count].iter().chain([&node.cause]).any(|&it| it >= nodes.len())
        };
        let status = chunkfold_normalize_turn(
            nodes.as_ptr(),
            nodes.len(),
            0,
            to,
            room,
            &mut view(""),
            &mut failure,
        );
        assert_eq!(
            status,
            if nodes.iter().any(outside) { CHUNKFOLD_ERR_RANGE } else { CHUNKFOLD_OK }
        );
        status
    };
    if status == CHUNKFOLD_OK {
        assert!(!text(failure.code).is_empty() && !text(failure.message).is_empty());
        retry(calls, &failure)?;
    }
    Ok(())
}

unsafe fn retry(calls: &mut Unstructured<'_>, failure: &chunkfold_failure) -> Result<()> {
    let (mut policy, mut delay): (chunkfold_retry_policy, _) = (blank(), 0);
    assert_eq!(chunkfold_retry_preset(CHUNKFOLD_PRESET_PATIENT, &mut policy), CHUNKFOLD_OK);
    (policy.mode, policy.jitter_permille) =
        (calls.int_in_range(0..=2)?, calls.int_in_range(0..=1001)?);
    (policy.initial_delay_ms, policy.max_delay_ms) = calls.arbitrary()?;
    let validity = chunkfold_validate_retry_policy(&policy, std::ptr::null_mut());
    let status = chunkfold_retry_delay_ms(
        &policy,
        failure,
        calls.arbitrary()?,
        calls.arbitrary()?,
        &mut delay,
    );
    assert_eq!(status.min(CHUNKFOLD_OK), validity);
    assert!(delay <= policy.max_delay_ms.max(policy.max_provider_delay_ms).into());
    Ok(())
}
