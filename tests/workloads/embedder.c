/*
 * Usage: embedder LIBJVM CLASS_PATH [orphan]. Creates a JVM, and runs Driver in it. With "orphan",
 * the first thread of the process exits.
 */
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *run_driver(void *context)
{
	char **argv = context, class_path[4096];
	JavaVMOption options[] = { { class_path }, { "-Xmx64m" }, { "-XX:+UseG1GC" } };
	JavaVMInitArgs arguments = { JNI_VERSION_1_8, 3, options };
	jint (*create)(JavaVM **, JNIEnv **, void *) =
		dlsym(dlopen(argv[1], RTLD_NOW), "JNI_CreateJavaVM");
	JavaVM *vm;
	JNIEnv *env;
	jclass driver;

	snprintf(class_path, sizeof(class_path), "-Djava.class.path=%s", argv[2]);
	if (create(&vm, &env, &arguments) != JNI_OK)
		exit(1);
	driver = (*env)->FindClass(env, "Driver");
	(*env)->CallStaticVoidMethod(
		env, driver,
		(*env)->GetStaticMethodID(env, driver, "main", "([Ljava/lang/String;)V"),
		(*env)->NewObjectArray(env, 0, (*env)->FindClass(env, "java/lang/String"), NULL));
	exit(1);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run_driver, argv);
	if (argc > 3)
		pthread_exit(NULL);
	return pthread_join(thread, NULL);
}
