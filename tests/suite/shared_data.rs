//! The category files of real ROCm projects. They belong to their authors, so they are read from
//! `../shared/data`, and only when asked for with `--ignored`.

use std::{fs, path::PathBuf};

use hip_test_hierarchy::{
    config::categories::{
        CaseSelector, CategoryFile, EntryLabeller, Machine, Membership, PytestSelection, catch2_spec,
    },
    model::Arch,
};

use crate::support::repository;

fn directory() -> PathBuf {
    repository().join("../shared/data/categories")
}

fn load(name: &str) -> CategoryFile {
    CategoryFile::read(&directory().join(name), None).unwrap()
}

fn machine(os: &'static str, archs: &str) -> Machine {
    Machine { os, archs: Arch::list(archs).unwrap() }
}

/// The categories that run a case.
fn holders(file: &str, machine: &Machine, case: &str) -> String {
    let file = load(file);
    let holds = |category: &&_| {
        let selector = CaseSelector::new(&file, category, machine).unwrap();
        matches!(selector.judge(case), Membership::Selected(_))
    };
    file.categories.iter().filter(holds).map(|category| category.id()).collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "reads ../shared/data"]
fn every_file_loads_in_its_own_dialect() {
    let sources = fs::read_to_string(directory().join("SOURCES.tsv")).unwrap();
    let mut warnings = Vec::new();
    for row in sources.lines().skip(1) {
        let columns: Vec<_> = row.split('\t').collect();
        let file = load(columns[0]);
        assert_eq!(file.dialect.to_string(), columns[5], "{row}");
        warnings.extend(file.warnings.iter().map(|warning| format!("{}: {}", columns[0], warning.message)));
    }
    assert!(sources.lines().count() > 10);
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("miopen.yaml: `exclude` is repeated")),
        "{warnings:?}"
    );
}

#[test]
#[ignore = "reads ../shared/data"]
fn cases_fall_into_the_tiers_that_their_owners_describe() {
    let linux = machine("linux", "gfx942");
    let tiers = |file, case| holders(file, &linux, case);
    assert_eq!(tiers("hipblas.yaml", "_/gemm.blas3/pre_checkin_gemm"), "standard comprehensive full");
    assert_eq!(tiers("hipblas.yaml", "_/gemm.blas3/quick_known_bug"), "");
    assert_eq!(tiers("miopen-provider.yaml", "Full/IntegrationGpuConv.Run/0"), "full");
    assert_eq!(tiers("rocfft.yaml", "multi_gpu/accuracy.Run/0"), "quick multigpu_tests ffm-quick");
    assert_eq!(tiers("rocroller.yaml", "CommandTest.GPU_Launch"), "quick standard comprehensive full");
    assert_eq!(tiers("rocroller.yaml", "GPU_KernelTests/GPU_KernelTest.GPU_WholeKernel/1"), "");
    assert_eq!(tiers("rocthrust.yaml", "MrPoolTests.Grow"), "quick standard");
    assert_eq!(tiers("rocthrust.yaml", "BinarySearchTests.Find"), "standard");
    let spec = |category| catch2_spec(load("rocroller-catch2.yaml").category(category).unwrap(), &linux);
    assert_eq!((spec("quick"), spec("full")), (Some("[kernel-graph] ~[gpu]".into()), None));
    assert_eq!(load("rocfft.yaml").category("standard").unwrap().arguments, ["--test_prob", "0.02"]);
    assert_eq!(load("miopen.yaml").category("quick").unwrap().timeout, Some(600.0));
}

#[test]
#[ignore = "reads ../shared/data"]
fn exclusions_follow_the_machine() {
    let softmax = |archs| holders("miopen.yaml", &machine("linux", archs), "Full/GPU_Softmax_FP16.Run/0");
    assert!(softmax("gfx942").ends_with("full"));
    for archs in ["gfx1100", "gfx1151", "gfx120X-all"] {
        assert_eq!(softmax(archs), "", "{archs}");
    }
    let provider =
        |os| holders("miopen-provider.yaml", &machine(os, "gfx1101"), "Smoke/IntegrationGpu.Run/0");
    assert_eq!(provider("linux"), "quick standard comprehensive full ffm-quick");
    assert_eq!(provider("windows"), "");
}

#[test]
#[ignore = "reads ../shared/data"]
fn entries_get_the_labels_that_their_owners_describe() {
    let tiers =
        |file, entry| EntryLabeller::new(&load(file)).unwrap().label(entry, []).unwrap().categories.join(" ");
    assert_eq!(
        tiers("hipdnn.yaml", "hipdnn_backend_tests"),
        "quick standard comprehensive full ffm-quick unit"
    );
    assert_eq!(tiers("rocwmma.yaml", "map_util_test"), "full");
    assert_eq!(tiers("rocwmma.yaml", "vector_test"), "standard comprehensive full");
    assert_eq!(tiers("rocwmma.yaml", "vector_test smoke"), "ffm-quick");
    assert_eq!(tiers("rocwmma.yaml", "vector_test regression"), "quick");
}

#[test]
#[ignore = "reads ../shared/data"]
fn pytest_gets_the_markers_that_its_owners_describe() {
    let file = load("tensilelite.yaml");
    let select = |category| {
        let variable = |name: &str| (name == "ROCM_PATH").then(|| "/rocm".to_owned());
        PytestSelection::new(&file, file.category(category).unwrap(), &machine("linux", "gfx950"), variable)
            .unwrap()
    };
    assert_eq!(select("quick").arguments[..2], ["-m", "not (gpu) and not skip-gfx950"]);
    assert_eq!(select("quick").paths.len(), 2);
    let emulation = select("emu-fast").arguments;
    assert_eq!(emulation[..4], ["-m", "((gfx950 and emu_fast)) and not skip-gfx950", "-n", "16"]);
    assert!(emulation[6].ends_with("/rocm/bin/amdclang++,--gpu-targets,gfx950"));
}
