import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** What the beans of java.lang.management say on any JVM. */
public class Management {
    static void show(String label, Object... values) {
        System.out.println(label + " " + Arrays.deepToString(values));
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) Thread.yield();
    }

    static void await(Thread.State state, Thread... threads) {
        for (Thread thread : threads) while (thread.getState() != state) Thread.yield();
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) count += bean.getCollectionCount();
        return count;
    }

    static void threads() {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        show("no deadlock", bean.findMonitorDeadlockedThreads() == null, bean.findDeadlockedThreads() == null);
        int before = bean.getThreadCount();
        Object a = new StringBuilder(), b = new ArrayList<>();
        CountDownLatch held = new CountDownLatch(2);
        Thread one = start("one", () -> { synchronized (a) { meet(held); synchronized (b) { show("unreachable"); } } });
        Thread two = start("two", () -> { synchronized (b) { meet(held); synchronized (a) { show("unreachable"); } } });
        while (bean.findMonitorDeadlockedThreads() == null) Thread.yield();
        await(Thread.State.BLOCKED, one, two);
        show("counts", bean.getThreadCount() - before, bean.getPeakThreadCount() >= bean.getThreadCount(),
            bean.getDaemonThreadCount() >= 2, bean.getTotalStartedThreadCount() >= 3);
        long[] ids = bean.findMonitorDeadlockedThreads();
        Arrays.sort(ids);
        for (ThreadInfo info : bean.getThreadInfo(ids, true, false)) {
            MonitorInfo[] monitors = info.getLockedMonitors();
            show(info.getThreadName(), info.getThreadState(), info.getLockOwnerName(), info.getLockInfo().getClassName(),
                info.getBlockedCount() > 0, info.getBlockedTime(), monitors.length, monitors[0].getClassName(),
                monitors[0].getLockedStackDepth(), info.getStackTrace()[0].getMethodName());
        }

        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        Thread parked = start("parked", lock::lock);
        await(Thread.State.WAITING, parked);
        ThreadInfo info = bean.getThreadInfo(parked.getId(), 2);
        show("parked", info.getLockOwnerName(), info.getLockInfo().getClassName(), info.getWaitedCount() > 0, info.getStackTrace().length);
        show("depths", bean.getThreadInfo(parked.getId()).getStackTrace().length, bean.getThreadInfo(987654321L));
        show("synchronizers", bean.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, true)[0].getLockedSynchronizers().length);
        lock.unlock();
        show("dump", Arrays.stream(bean.dumpAllThreads(false, false)).anyMatch(each -> each.getThreadName().equals("main")));

        long start = bean.getCurrentThreadCpuTime();
        while (bean.getCurrentThreadCpuTime() == start) Thread.onSpinWait();
        show("cpu", bean.getCurrentThreadCpuTime() > start, bean.getThreadCpuTime(987654321L));
    }

    static void contention() throws Exception {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        bean.setThreadContentionMonitoringEnabled(true);
        Object lock = new Object();
        Thread waiter = start("waiter", () -> {
            try { synchronized (lock) { lock.wait(); } } catch (InterruptedException e) { show("unreachable"); }
        });
        await(Thread.State.WAITING, waiter);
        Thread.sleep(30);
        synchronized (lock) {
            lock.notify();
            Thread.sleep(30);
            ThreadInfo info = bean.getThreadInfo(waiter.getId());
            show("contention", info.getWaitedTime() >= 20, info.getBlockedTime() >= 20, info.getWaitedCount(), info.getBlockedCount());
        }
        bean.setThreadContentionMonitoringEnabled(false);
        show("unmeasured", bean.getThreadInfo(Thread.currentThread().getId()).getWaitedTime());
    }

    public static void main(String[] args) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        show("runtime", runtime.getPid() == ProcessHandle.current().pid(), runtime.getUptime() >= 0, runtime.getSpecVersion(),
            Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 20_000,
            runtime.getName().startsWith(runtime.getPid() + "@"), runtime.getInputArguments() != null);

        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Object() {};
        show("classes", classes.getTotalLoadedClassCount() > loaded, classes.getLoadedClassCount() > 100, classes.isVerbose());

        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long collected = collections();
        memory.gc();
        MemoryUsage heap = memory.getHeapMemoryUsage();
        show("memory", collections() > collected, heap.getUsed() > 0, heap.getMax() >= heap.getCommitted(),
            memory.getNonHeapMemoryUsage().getUsed() > 0);
        Set<MemoryType> types = new TreeSet<>();
        boolean consistent = true;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            types.add(pool.getType());
            consistent &= pool.getUsage().getUsed() <= pool.getPeakUsage().getUsed() && pool.getMemoryManagerNames().length > 0;
            pool.resetPeakUsage();
        }
        for (MemoryManagerMXBean manager : ManagementFactory.getMemoryManagerMXBeans()) consistent &= manager.getMemoryPoolNames().length > 0;
        show("pools", types, consistent);

        UnixOperatingSystemMXBean system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        show("system", system.getAvailableProcessors() > 0, system.getTotalMemorySize() > 0, system.getProcessCpuTime() > 0,
            system.getOpenFileDescriptorCount() < system.getMaxFileDescriptorCount(), system.getProcessCpuLoad() <= 1);

        HotSpotDiagnosticMXBean diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        show("option", diagnostic.getVMOption("ObjectAlignmentInBytes").getValue());
        threads();
        contention();
        show("server", ManagementFactory.getPlatformMBeanServer().getAttribute(new ObjectName("java.lang:type=Runtime"), "SpecVersion"));
    }
}
