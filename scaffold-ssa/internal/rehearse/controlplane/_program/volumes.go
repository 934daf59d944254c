package main

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// This file binds each claim to a volume of its own, whatever class it names. A volume grows with its claim, and goes
// with it.

const driver = "rehearsal.invalid"

func (s *standIns) nextForVolumes(ctx context.Context) bool {
	claims := sorted(s.core.PersistentVolumeClaims().Lister().List(labels.Everything()))
	for _, volume := range sorted(s.core.PersistentVolumes().Lister().List(labels.Everything())) {
		isOurs := volume.Spec.CSI != nil && volume.Spec.CSI.Driver == driver && volume.DeletionTimestamp == nil
		isClaimed := slices.ContainsFunc(claims, func(c *corev1.PersistentVolumeClaim) bool {
			return c.Spec.VolumeName == volume.Name
		})
		remove := func() error {
			return s.server.controllers.CoreV1().PersistentVolumes().Delete(ctx, volume.Name, metav1.DeleteOptions{})
		}
		if isOurs && !isClaimed && s.try(volume, remove) {
			return true
		}
	}
	return slices.ContainsFunc(claims, func(c *corev1.PersistentVolumeClaim) bool {
		return c.DeletionTimestamp == nil && s.try(c, s.nextForClaim(ctx, c.DeepCopy()))
	})
}

func (s *standIns) nextForClaim(ctx context.Context, c *corev1.PersistentVolumeClaim) func() error {
	if c.Spec.VolumeName == "" {
		return func() error { return s.provision(ctx, c) }
	}
	hasItsSize := equality.Semantic.DeepEqual(c.Status.Capacity, c.Spec.Resources.Requests)
	if c.Status.Phase == corev1.ClaimBound && hasItsSize {
		return nil
	}
	c.Status.Phase, c.Status.AccessModes = corev1.ClaimBound, c.Spec.AccessModes
	c.Status.Capacity = c.Spec.Resources.Requests
	return func() error {
		core := s.server.controllers.CoreV1()
		volume, err := s.core.PersistentVolumes().Lister().Get(c.Spec.VolumeName)
		if err == nil && !equality.Semantic.DeepEqual(volume.Spec.Capacity, c.Status.Capacity) {
			volume = volume.DeepCopy()
			volume.Spec.Capacity = c.Status.Capacity
			_, _ = core.PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{}) // the claim matters more
		}
		_, err = core.PersistentVolumeClaims(c.Namespace).UpdateStatus(ctx, c, metav1.UpdateOptions{})
		return err
	}
}

func (s *standIns) provision(ctx context.Context, c *corev1.PersistentVolumeClaim) error {
	core := s.server.controllers.CoreV1()
	c.Spec.VolumeName = "pvc-" + string(c.UID)
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: c.Spec.VolumeName},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      c.Spec.Resources.Requests,
			AccessModes:                   c.Spec.AccessModes,
			VolumeMode:                    c.Spec.VolumeMode,
			StorageClassName:              ptr.Deref(c.Spec.StorageClassName, ""),
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			ClaimRef: &corev1.ObjectReference{
				APIVersion: "v1", Kind: claim, Namespace: c.Namespace, Name: c.Name, UID: c.UID,
			},
		},
	}
	volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: volume.Name}
	volume, err := core.PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{})
	if err == nil {
		volume.Status.Phase = corev1.VolumeBound
		_, err = core.PersistentVolumes().UpdateStatus(ctx, volume, metav1.UpdateOptions{})
	}
	if err == nil {
		_, err = core.PersistentVolumeClaims(c.Namespace).Update(ctx, c, metav1.UpdateOptions{})
	}
	return err
}
